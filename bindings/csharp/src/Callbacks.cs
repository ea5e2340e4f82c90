using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Phalanx
{
    /// <summary>IL2CPP and Mono's ahead-of-time compiler know this attribute by its name, and make an entry for such a method.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>The static methods that the library calls. No exception leaves them.</summary>
    internal static unsafe class Callbacks
    {
        /// <summary>That of the process's one game.</summary>
        public static SimulationFactory<ISimulation> Factory;

        [ThreadStatic] private static Exception thrown;
        [ThreadStatic] private static bool isInside;

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int CreateFunction(IntPtr user, PhxStart* start, IntPtr* simulation);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void DestroyFunction(IntPtr simulation);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int StepFunction(IntPtr simulation, IntPtr call, PhxTurn* turn);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int StateFunction(IntPtr simulation, IntPtr call);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int BotFunction(IntPtr simulation, IntPtr call, int player, Rng* rng);

        // A function pointer lasts only as long as its delegate.
        private static readonly CreateFunction OnCreate = Create;
        private static readonly DestroyFunction OnDestroy = Destroy;
        private static readonly StepFunction OnStep = Step;
        private static readonly StateFunction OnSave = Save, OnLoad = Load;
        private static readonly BotFunction OnBot = Bot;

        public static PhxGameInfo Table(bool hasBot) => new PhxGameInfo
        {
            Size = sizeof(PhxGameInfo),
            Create = Marshal.GetFunctionPointerForDelegate(OnCreate),
            Destroy = Marshal.GetFunctionPointerForDelegate(OnDestroy),
            Step = Marshal.GetFunctionPointerForDelegate(OnStep),
            Save = Marshal.GetFunctionPointerForDelegate(OnSave),
            Load = Marshal.GetFunctionPointerForDelegate(OnLoad),
            Bot = hasBot ? Marshal.GetFunctionPointerForDelegate(OnBot) : IntPtr.Zero,
        };

        public static ISimulation Find(IntPtr simulation) => (ISimulation)GCHandle.FromIntPtr(simulation).Target;

        public static Exception TakeException()
        {
            Exception taken = thrown;
            thrown = null;
            return taken;
        }

        /// <summary>A safe handle would forget a handle that the library has refused to free.</summary>
        public static void RefuseInside()
        {
            if (isInside)
                throw new PhalanxException(ErrorCode.InCallback, "a simulation cannot dispose of a match or a game", null);
        }

        private static int Fail(Exception error)
        {
            thrown = error;
            string message = error.GetType().Name;
            try { message += ": " + error.Message; }
            catch (Exception) { /* The message is the game's code too. */ }
            fixed (byte* text = Encoding.UTF8.GetBytes(message + "\0"))
                return Native.phx_fail((IntPtr)text);
        }

        [MonoPInvokeCallback(typeof(CreateFunction))]
        private static int Create(IntPtr user, PhxStart* start, IntPtr* simulation)
        {
            isInside = true;
            try
            {
                ISimulation made = Factory(new Start(*start)) ?? throw new InvalidOperationException("the factory returned null");
                *simulation = GCHandle.ToIntPtr(GCHandle.Alloc(made));
                return 0;
            }
            catch (Exception error) { return Fail(error); }
            finally { isInside = false; }
        }

        [MonoPInvokeCallback(typeof(DestroyFunction))]
        private static void Destroy(IntPtr simulation)
        {
            isInside = true;
            try { (Find(simulation) as IDisposable)?.Dispose(); }
            catch (Exception) { /* There is nobody to tell, and it may be the finalizer's thread. */ }
            finally
            {
                GCHandle.FromIntPtr(simulation).Free();
                isInside = false;
            }
        }

        [MonoPInvokeCallback(typeof(StepFunction))]
        private static int Step(IntPtr simulation, IntPtr call, PhxTurn* turn)
        {
            isInside = true;
            try { Find(simulation).Step(new Turn(call, *turn)); }
            catch (Exception error) { return Fail(error); }
            finally { isInside = false; }
            return 0;
        }

        [MonoPInvokeCallback(typeof(StateFunction))]
        private static int Save(IntPtr simulation, IntPtr call)
        {
            isInside = true;
            try { Find(simulation).Save(new StateWriter(call)); }
            catch (Exception error) { return Fail(error); }
            finally { isInside = false; }
            return 0;
        }

        [MonoPInvokeCallback(typeof(StateFunction))]
        private static int Load(IntPtr simulation, IntPtr call)
        {
            isInside = true;
            try { Find(simulation).Load(new StateReader(call)); }
            catch (Exception error) { return Fail(error); }
            finally { isInside = false; }
            return 0;
        }

        [MonoPInvokeCallback(typeof(BotFunction))]
        private static int Bot(IntPtr simulation, IntPtr call, int player, Rng* rng)
        {
            isInside = true;
            try { ((IBot)Find(simulation)).Act(new BotTurn(call, player), ref *rng); }
            catch (Exception error) { return Fail(error); }
            finally { isInside = false; }
            return 0;
        }
    }
}
