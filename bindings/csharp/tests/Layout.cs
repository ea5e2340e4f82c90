using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Phalanx;

// Prints C that compiles only if the structs, enums and functions in C# are those of phalanx.h.
static class Layout
{
    const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public;

    static readonly (string Name, string Prefix)[] Enums =
    {
        ("ErrorCode", "ERROR_"), ("Phase", "PHASE_"), ("Ending", "ENDING_"), ("NewsKind", "NEWS_"), ("Certainty", ""),
        ("EventKind", "EVENT_"), ("UnitState", "UNIT_"), ("Traits", "TYPE_"), ("OptionFlags", "OPTION_"), ("OrderFlags", "ORDER_"),
        ("TextKind", "TEXT_"), ("Element", ""), ("Role", "ROLE_"),
    };

    static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    static void Assert(string condition) => Console.WriteLine($"static_assert({condition}, \"\");");

    static int SizeOf(Type type) =>
        type.IsEnum ? SizeOf(Enum.GetUnderlyingType(type)) : type.IsPrimitive ? Marshal.SizeOf(type) : IntPtr.Size;

    public static void Print()
    {
        Console.WriteLine("#include <phalanx.h>");
        Console.WriteLine("template <int N, class First, class... Rest> constexpr int size_at() {");
        Console.WriteLine("  if constexpr (N == 0) return sizeof(First); else return size_at<N - 1, Rest...>(); }");
        Console.WriteLine("template <int N, class R, class... A> constexpr int size_of(R (*)(A...)) { return size_at<N, R, A...>(); }");
        Console.WriteLine("template <class R, class... A> constexpr int count_of(R (*)(A...)) { return sizeof...(A); }");
        Assembly library = typeof(Phalanx.Match).Assembly;
        foreach (Type type in library.GetTypes().Where(type => type.Name.StartsWith("Phx")))
        {
            Assert($"sizeof({type.Name}) == {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in type.GetFields(Fields))
                Assert($"offsetof({type.Name}, {Snake(field.Name)}) == {Marshal.OffsetOf(type, field.Name)}");
        }
        foreach ((string name, string prefix) in Enums)
        {
            Type type = library.GetType("Phalanx." + name, throwOnError: true);
            foreach (object value in Enum.GetValues(type))
            {
                if (value.ToString() != "None" || !type.IsDefined(typeof(FlagsAttribute)))
                    Assert($"PHX_{prefix}{Snake(value.ToString()).ToUpperInvariant()} == {Convert.ToInt32(value)}");
            }
        }
        foreach (MethodInfo function in library.GetType("Phalanx.Native").GetMethods(BindingFlags.Static | BindingFlags.Public))
        {
            Type[] types = function.GetParameters().Select(it => it.ParameterType).Prepend(function.ReturnType).ToArray();
            Assert($"count_of({function.Name}) == {types.Length - 1}");
            for (int index = 0; index < types.Length; index++)
                Assert($"size_of<{index}>({function.Name}) == {SizeOf(types[index])}");
        }
        Assert($"PHX_NEUTRAL == {Units.Neutral}");
    }
}
