using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Phalanx
{
    internal static unsafe class Interop
    {
        private static readonly UTF8Encoding Utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        /// <summary>Throws for an error. Returns false if there was nothing to give.</summary>
        public static bool Check(int status) => status >= 0 ? status == 0 : throw Error(status);

        private static PhalanxException Error(int status)
        {
            var code = (ErrorCode)status;
            string message = Text(Native.phx_error_message());
            // One that a bot has thrown only made it resign, and is no cause of a later error.
            Exception thrown = Callbacks.TakeException();
            bool isCause = code == ErrorCode.Callback && thrown != null && message.Contains(thrown.GetType().Name);
            return new PhalanxException(code, message, isCause ? thrown : null);
        }

        public static string Text(IntPtr text) => *(byte*)text == 0 ? "" : Marshal.PtrToStringUTF8(text);

        public static ReadOnlySpan<T> Span<T>(IntPtr start, nuint count) where T : unmanaged =>
            new ReadOnlySpan<T>((void*)start, checked((int)count));

        public static int? Optional(int value) => value < 0 ? (int?)null : value;

        /// <summary>The text in UTF-8 with a final zero, in <paramref name="room"/> if it fits.</summary>
        public static Span<byte> Encode(string text, Span<byte> room = default)
        {
            if (text.Contains('\0'))
                throw new PhalanxException(ErrorCode.Text, "the text has a null character", null);
            try
            {
                int length = Utf8.GetByteCount(text);
                Span<byte> bytes = length < room.Length ? room.Slice(0, length + 1) : new byte[length + 1];
                bytes[Utf8.GetBytes(text.AsSpan(), bytes)] = 0;
                return bytes;
            }
            catch (EncoderFallbackException error)
            {
                throw new PhalanxException(ErrorCode.Text, "the text has half of a surrogate pair", error);
            }
        }

        /// <summary>Copies the library's array into one that is kept, and that grows only if it must.</summary>
        public static void Copy<T>(IntPtr start, int count, ref T[] kept) where T : unmanaged
        {
            if (kept.Length < count)
                kept = new T[count + count / 2];
            Span<T>(start, (nuint)count).CopyTo(kept);
        }
    }

    /// <summary>Unmanaged copies of the strings and arrays of one call.</summary>
    internal sealed unsafe class Arguments : IDisposable
    {
        private readonly List<IntPtr> blocks = new List<IntPtr>();

        public IntPtr Text(string text) => text == null ? IntPtr.Zero : Array<byte>(Interop.Encode(text));

        public IntPtr Array<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            IntPtr block = Marshal.AllocHGlobal(checked(items.Length * sizeof(T) + 1));
            blocks.Add(block);
            items.CopyTo(new Span<T>((void*)block, items.Length));
            return block;
        }

        public T* Value<T>(T value) where T : unmanaged => (T*)Array(new ReadOnlySpan<T>(&value, 1));

        public void Dispose() => blocks.ForEach(Marshal.FreeHGlobal);
    }
}
