// SPDX-License-Identifier: GPL-2.0-only OR MIT

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * UUIDs through libuuid7, with the foreign function interface of Java 22 and later.
 *
 * <pre>java --enable-native-access=ALL-UNNAMED Uuid7.java</pre>
 */
public final class Uuid7 {
    private static final SymbolLookup LIBRARY =
            SymbolLookup.libraryLookup("libuuid7.so.1", Arena.global());
    private static final MethodHandle NEXT =
            find("uuid7_next", FunctionDescriptor.of(JAVA_INT, ADDRESS));
    private static final MethodHandle STRERROR =
            find("uuid7_strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT));

    private static MethodHandle find(String name, FunctionDescriptor type) {
        return Linker.nativeLinker().downcallHandle(LIBRARY.find(name).orElseThrow(), type);
    }

    /** Returns a version 7 UUID, in host order. Any thread may call this. */
    public static UUID next() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(16);
            int error = (int) NEXT.invokeExact(id);
            if (error != 0) {
                MemorySegment text = (MemorySegment) STRERROR.invokeExact(error);
                throw new IllegalStateException(text.reinterpret(Long.MAX_VALUE).getString(0));
            }
            ByteBuffer bytes = ByteBuffer.wrap(id.toArray(JAVA_BYTE));
            return new UUID(bytes.getLong(), bytes.getLong());
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5; i++) {
            System.out.println(next());
        }
    }
}
