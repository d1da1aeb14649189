package io.flussnative.cluster;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Asks a server which servers it knows, with no Fluss client on the class path. */
final class MetadataProbe {
    private static final short GET_METADATA = 1012;
    private static final int REQUEST_HEADER_BYTES = 8;
    private static final int RESPONSE_HEADER_BYTES = 5;
    private static final byte SUCCESS = 0;
    private static final int COORDINATOR_FIELD = 1;
    private static final int TABLET_SERVER_FIELD = 2;

    private MetadataProbe() {}

    /** Whether the server on this port knows a coordinator and exactly so many tablet servers. */
    static boolean knows(int port, long tabletServers) throws IOException {
        ByteBuffer response = requestMetadata(port);
        if (response.get(0) != SUCCESS) {
            return false;
        }
        response.position(RESPONSE_HEADER_BYTES);
        boolean coordinator = false;
        int listed = 0;
        // Every field of this Protobuf message is itself a message, so each has a length.
        while (response.hasRemaining()) {
            int field = varint(response) >>> 3;
            int length = varint(response);
            response.position(response.position() + length);
            coordinator |= field == COORDINATOR_FIELD;
            listed += field == TABLET_SERVER_FIELD ? 1 : 0;
        }
        return coordinator && listed == tabletServers;
    }

    private static ByteBuffer requestMetadata(int port) throws IOException {
        // The version and the request id after the API key stay zero; the body is empty.
        ByteBuffer request = ByteBuffer.allocate(Integer.BYTES + REQUEST_HEADER_BYTES);
        request.putInt(REQUEST_HEADER_BYTES).putShort(GET_METADATA);
        try (Socket socket = Loopback.connect(port)) {
            socket.getOutputStream().write(request.array());
            DataInputStream in = new DataInputStream(socket.getInputStream());
            byte[] response = new byte[in.readInt()];
            in.readFully(response);
            return ByteBuffer.wrap(response);
        }
    }

    private static int varint(ByteBuffer bytes) {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes.get();
            value |= (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }
}
