// SPDX-License-Identifier: GPL-2.0-only OR MIT

import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * Version 7 UUIDs from libuuid7, called through JNA. Copy this file into your program, and give it
 * your package's name. On its own it prints five IDs:
 *
 * <pre>java -cp /usr/share/java/jna.jar Uuid7.java</pre>
 */
public final class Uuid7 {
    static {
        Native.register(Uuid7.class, "libuuid7.so.1");
    }

    private Uuid7() {}

    private static native int uuid7_next(byte[] id);

    private static native String uuid7_strerror(int error);

    /**
     * Returns a new ID, in host order. Any thread may call this.
     *
     * @throws IllegalStateException if the process is denied memory, the device or getrandom()
     */
    public static UUID next() {
        byte[] id = new byte[16];
        int error = uuid7_next(id);
        if (error != 0) {
            throw new IllegalStateException(uuid7_strerror(error));
        }
        ByteBuffer halves = ByteBuffer.wrap(id);
        return new UUID(halves.getLong(), halves.getLong());
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5; i++) {
            System.out.println(next());
        }
    }
}
