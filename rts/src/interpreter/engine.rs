//! Sets up a Rhai engine with every option that can change a result. Several of Rhai's defaults differ between debug and
//! release.

use std::{
    any::TypeId,
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};
use rhai::{
    ASTNode, Array, Dynamic, Engine, EvalAltResult, EvalContext, Expr, FuncRegistration, ImmutableString, Map, Module,
    OptimizationLevel, Position, RhaiFunc, Stmt, Token,
    debugger::{DebuggerCommand, DebuggerEvent},
};

use super::{
    arguments::{Answer, Arguments, Signature},
    basics::{BASICS, changes_receiver},
    errors::NO_SWITCH,
    meter::{METER, spend},
    operators::{self, negate, operate},
    values::{GameHandle, Group, MAX_TEXT_BYTES, Scope, weigh},
};
use crate::{
    orders::UnitId,
    world::{MAX_CALLS, MAX_ITEMS, Region},
};

/// The most levels of blocks and expressions in one function, as Rhai's parser counts them.
pub(super) const MAX_DEPTH: usize = 64;
pub(super) const MAX_VARIABLES: usize = 1024;
/// Rhai compares names without counting that.
const MAX_NAME_BYTES: usize = 64;
/// A native call takes about as long as this many steps.
const STEPS_PER_NATIVE_CALL: usize = 2;

type Run = dyn Fn(&mut Arguments<'_, '_>) -> Answer + Send + Sync;

/// A function that logic can call.
pub(crate) struct Native {
    pub signature: Signature,
    pub run: Arc<Run>,
}

/// An engine that can parse, and no more. It reads each float as 1.
pub(super) fn parser(on_bad_token: impl Fn(Position, &'static str) + Send + Sync + 'static) -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_fast_operators(true)
        .set_strict_variables(false)
        .set_allow_anonymous_fn(false)
        .set_allow_loop_expressions(false)
        .disable_symbol("::")
        .set_max_expr_depths(MAX_DEPTH, MAX_DEPTH)
        .set_max_variables(MAX_VARIABLES)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        // The meter refuses a call sooner. Rhai also counts native ones.
        .set_max_call_levels(4 * MAX_CALLS);
    #[expect(deprecated, reason = "Rhai marks what may change in a later version, and its version is pinned")]
    engine.on_parse_token(move |token, position, _| match token {
        // Rhai reserves the word for threads that it does not have.
        Token::Reserved(word) if *word == "spawn" => Token::Identifier(word),
        Token::Identifier(ref name) if name.len() > MAX_NAME_BYTES => {
            on_bad_token(position, "a name can have at most 64 letters");
            token
        }
        Token::IntegerConstant(_)
        | Token::CharConstant(_)
        | Token::StringConstant(_)
        | Token::InterpolatedString(_) => token,
        // The tokens of other numbers come and go with Rhai's features, so they cannot be named.
        _ if token.to_string().trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) => {
            on_bad_token(position, "logic has no floats, which differ between machines: write fx(\"1.5\") or fx(3, 2)");
            Token::IntegerConstant(1)
        }
        _ => token,
    });
    engine
}

pub(super) fn runner(natives: impl Iterator<Item = Native>) -> Engine {
    let mut module = Module::new();
    let basics = BASICS.iter().copied().chain(operators::SIGNATURES.map(|signature| (signature, operate as _)));
    let basics = basics.chain([("-(number)", negate as _)]);
    for native in
        basics.map(|(signature, run)| Native { signature: Signature(signature), run: Arc::new(run) }).chain(natives)
    {
        register(&mut module, &native);
    }
    module.set_iterable::<Array>().set_iterator::<Range<i64>>().set_iterator::<RangeInclusive<i64>>();
    // Rhai calls these for `x in 1..5`.
    FuncRegistration::new("contains").set_into_module(&mut module, |range: Range<i64>, it: i64| range.contains(&it));
    FuncRegistration::new("contains")
        .set_into_module(&mut module, |range: RangeInclusive<i64>, it: i64| range.contains(&it));
    module.set_iter(TypeId::of::<Group>(), |group| {
        let ids = group.cast::<Group>().ids;
        Box::new((0..ids.len()).map(move |index| Dynamic::from(ids[index])))
    });
    // Rust's names for these may change with the compiler, and errors have them.
    module
        .set_custom_type::<GameHandle>("game")
        .set_custom_type::<Scope>("store")
        .set_custom_type::<Group>("group")
        .set_custom_type::<UnitId>("unit")
        .set_custom_type::<PlayerId>("player")
        .set_custom_type::<Region>("area")
        .set_custom_type::<Vec2>("point")
        .set_custom_type::<Fx>("fx");

    let mut engine = parser(|_, _| ());
    engine.register_global_module(module.into());
    engine.on_progress(|_| spend(1).err().map(Dynamic::from));
    engine.on_var(|name, index, context| Ok(read_variable(name, index, &context)?)).register_debugger(
        |_, debugger| debugger,
        |context, event, node, _, position| {
            if let DebuggerEvent::Start | DebuggerEvent::Step = event {
                METER.with(|meter| meter.follow(context.global_runtime_state().debugger().call_stack(), position))?;
                pay_for_literal(node)?;
                check_switch(node, &context)?;
            }
            Ok(DebuggerCommand::StepInto)
        },
    );
    engine
}

/// Rhai copies the constant parts of a literal without counting them as operations.
fn pay_for_literal(node: ASTNode<'_>) -> Result<(), String> {
    match node {
        ASTNode::Expr(Expr::Map(map, _)) if !map.0.is_empty() => weigh(&map.1.clone().into()),
        ASTNode::Expr(
            literal @ (Expr::Map(..) | Expr::Array(..) | Expr::StringConstant(..) | Expr::InterpolatedString(..)),
        ) => literal.get_literal_value(None).as_ref().map_or(Ok(()), weigh),
        _ => Ok(()),
    }
}

/// Rhai would take the last arm for a player or an fx, though each equals an integer.
fn check_switch(node: ASTNode<'_>, context: &EvalContext<'_, '_, '_, '_, '_, '_>) -> Result<(), String> {
    if let ASTNode::Stmt(Stmt::Switch(switch, _)) = node
        && let Expr::Variable(variable, ..) = &switch.0
        && spend(context.scope().len() / 32)
            .map(|()| context.scope().get(&variable.1))?
            .is_some_and(|it| it.is::<PlayerId>() || it.is::<Fx>())
    {
        return Err(NO_SWITCH.into());
    }
    Ok(())
}

/// Pays for a variable, which Rhai may be about to copy. If it is one of the file's constants, returns that.
fn read_variable(
    name: &str,
    index: usize,
    context: &EvalContext<'_, '_, '_, '_, '_, '_>,
) -> Result<Option<Dynamic>, String> {
    // Rhai counts from 1 at the newest variable, and gives 0 for a name that the function does not declare.
    if index > 0 {
        spend(index / 32)?;
        return context.scope().get(name).map_or(Ok(()), weigh).map(|()| None);
    }
    let constant = METER.with(|meter| meter.tables.constants.get(name).cloned());
    let constant = constant.ok_or_else(|| format!("there is no variable `{name}`"))?;
    weigh(&constant).map(|()| Some(constant))
}

fn receiver_types(receiver: Option<&str>) -> Vec<TypeId> {
    match receiver {
        Some("game") => vec![TypeId::of::<GameHandle>()],
        Some("player") => vec![TypeId::of::<PlayerId>()],
        Some("audience") => vec![TypeId::of::<GameHandle>(), TypeId::of::<PlayerId>()],
        Some("unit") => vec![TypeId::of::<UnitId>()],
        Some("group") => vec![TypeId::of::<Group>()],
        Some("units") => vec![TypeId::of::<UnitId>(), TypeId::of::<Group>()],
        Some("store") => vec![TypeId::of::<Scope>()],
        Some("area") => vec![TypeId::of::<Region>()],
        Some("point") => vec![TypeId::of::<Vec2>()],
        Some("list") => vec![TypeId::of::<Array>()],
        Some("map") => vec![TypeId::of::<Map>()],
        Some("text") => vec![TypeId::of::<ImmutableString>()],
        _ => vec![TypeId::of::<Dynamic>()],
    }
}

/// Only the receiver picks the function. The function checks its other arguments, and so can say which one is wrong.
fn register(module: &mut Module, Native { signature, run }: &Native) {
    let (signature, run) = (*signature, run.clone());
    let func = Arc::new(move |_: Option<rhai::NativeCallContext<'_>>, values: &mut [&mut Dynamic]| {
        let answer = spend(STEPS_PER_NATIVE_CALL).and_then(|()| run(&mut Arguments::new(signature, values)));
        answer.map_err(Box::<EvalAltResult>::from)
    });
    let is_writer = signature.name().contains("set$")
        || matches!(signature.receiver(), Some("list" | "map")) && changes_receiver(signature.name());
    let function = match is_writer {
        true => RhaiFunc::Method { func, has_context: false, is_pure: false, is_volatile: true },
        false => RhaiFunc::Pure { func, has_context: false, is_pure: true, is_volatile: true },
    };
    let name = if signature.is_property() { format!("get${}", signature.name()) } else { signature.name().into() };
    for receiver in receiver_types(signature.receiver()) {
        let others = signature.parameters().skip(1).map(|_| TypeId::of::<Dynamic>());
        let types = Vec::from_iter([receiver].into_iter().chain(others));
        FuncRegistration::new(&name).set_into_module_raw(module, types, function.clone());
    }
}
