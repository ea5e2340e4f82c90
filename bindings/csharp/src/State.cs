using System;
using static Phalanx.Interop;

namespace Phalanx
{
    /// <summary>An array's part in <see cref="Match{T}.ReadPositions"/>.</summary>
    public enum Role
    {
        /// <summary>It has none.</summary>
        None,
        /// <summary>It has each thing's first coordinate, as an <see cref="Fx"/> or an int.</summary>
        X,
        /// <summary>Likewise, the second.</summary>
        Y,
        /// <summary>Likewise, the third.</summary>
        Z,
        /// <summary>It has each thing's id, as a uint. Without one, a thing is known by its row.</summary>
        Id,
    }

    /// <summary>The name and the type of one array of a simulation's state.</summary>
    public abstract class StateArray
    {
        internal readonly byte[] Name;
        internal readonly Element Element;
        private readonly Role role;

        private static readonly Type[] Types =
        {
            typeof(byte), typeof(sbyte), typeof(ushort), typeof(short), typeof(uint), typeof(int), typeof(ulong), typeof(long), typeof(Fx),
        };

        private protected StateArray(string name, Type type, Role role)
        {
            int index = Array.IndexOf(Types, type == typeof(Rng) ? typeof(ulong) : type);
            if (index < 0)
                throw new ArgumentException($"\"{name}\" must hold integers, Fx or Rng, which are the same on every machine, not {type}");
            Name = Encode(name ?? throw new ArgumentNullException(nameof(name))).ToArray();
            (Element, this.role) = ((Element)index, role);
        }

        internal PhxArray ToNative(Arguments arguments) =>
            new PhxArray { Name = arguments.Array<byte>(Name), Element = Element, Role = role };
    }

    /// <summary>An array of integers, <see cref="Fx"/> or <see cref="Rng"/>. Its length can change from turn to turn.</summary>
    public sealed class StateArray<T> : StateArray where T : unmanaged
    {
        /// <summary>The name is what a desync report says, such as "units.hp": 1 to 64 ASCII letters, digits, _ and dots.</summary>
        public StateArray(string name, Role role = Role.None) : base(name, typeof(T), role) { }
    }

    /// <summary>Takes a simulation's state.</summary>
    public readonly unsafe ref struct StateWriter
    {
        private readonly IntPtr call;

        internal StateWriter(IntPtr call) => this.call = call;

        /// <summary>Writes all of an array.</summary>
        public void Write<T>(StateArray<T> array, ReadOnlySpan<T> values) where T : unmanaged
        {
            fixed (byte* name = array.Name)
            fixed (T* data = values)
                Check(Native.phx_call_write(call, name, array.Element, data, (nuint)values.Length));
        }

        /// <summary>Writes all of an array.</summary>
        public void Write<T>(StateArray<T> array, T[] values) where T : unmanaged => Write(array, new ReadOnlySpan<T>(values));

        /// <summary>Writes an array of one element.</summary>
        public void Write<T>(StateArray<T> array, T value) where T : unmanaged => Write(array, new ReadOnlySpan<T>(&value, 1));
    }

    /// <summary>Gives a simulation a state.</summary>
    public readonly unsafe ref struct StateReader
    {
        private readonly IntPtr call;

        internal StateReader(IntPtr call) => this.call = call;

        /// <summary>The length of an array.</summary>
        public int Count(StateArray array)
        {
            nuint count;
            fixed (byte* name = array.Name)
                Check(Native.phx_call_count(call, name, &count));
            return checked((int)count);
        }

        /// <summary>Reads an array, which must have exactly the length of <paramref name="values"/>.</summary>
        public void Read<T>(StateArray<T> array, Span<T> values) where T : unmanaged
        {
            fixed (byte* name = array.Name)
            fixed (T* buffer = values)
                Check(Native.phx_call_read(call, name, array.Element, buffer, (nuint)values.Length, null));
        }

        /// <summary>Reads an array, which must have exactly the length of <paramref name="values"/>.</summary>
        public void Read<T>(StateArray<T> array, T[] values) where T : unmanaged => Read(array, new Span<T>(values));

        /// <summary>Reads an array of one element.</summary>
        public T Read<T>(StateArray<T> array) where T : unmanaged
        {
            T value;
            Read(array, new Span<T>(&value, 1));
            return value;
        }
    }
}
