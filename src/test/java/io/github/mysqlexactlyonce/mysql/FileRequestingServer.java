package io.github.mysqlexactlyonce.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes a client on to a real server, but answers some statements itself, by asking for a file. */
final class FileRequestingServer implements AutoCloseable {
    private static final byte FILE_REQUEST = (byte) 0xfb;
    private static final byte[] OK = {0, 0, 0, 0, 0, 0, 0};

    private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> received = new ConcurrentLinkedQueue<>();
    private final AtomicInteger requests = new AtomicInteger();
    private final int serverPort;
    private final Path file;
    private final List<String> statements;

    FileRequestingServer(int serverPort, Path file, List<String> statements) throws IOException {
        this.serverPort = serverPort;
        this.file = file;
        this.statements = statements;
        threads.execute(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    int requests() {
        return requests.get();
    }

    /** All that clients have sent. */
    String received() {
        return String.join("", received);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException | RejectedExecutionException closed) {
            // The test is over.
        }
    }

    private void serve(Socket client) {
        try (client;
                var server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            threads.execute(() -> passReplies(server, client));
            var in = new DataInputStream(client.getInputStream());
            while (true) {
                byte[] packet = read(in);
                if (statements.stream().anyMatch(new String(packet, ISO_8859_1)::contains)) {
                    requestFile(in, client.getOutputStream());
                } else {
                    server.getOutputStream().write(packet);
                }
            }
        } catch (IOException | RejectedExecutionException gone) {
            // What was received counts.
        }
    }

    private void requestFile(DataInputStream in, OutputStream out) throws IOException {
        requests.incrementAndGet();
        write(
                out,
                1,
                new ByteBuilder()
                        .appendByte(FILE_REQUEST)
                        .append(file.toString())
                        .toByteArray());
        byte[] packet = read(in);
        while (packet.length > 4 && packet[3] != 0) {
            packet = read(in);
        }
        // A client that starts a new command has refused.
        if (packet[3] == 0) {
            throw new EOFException();
        }
        write(out, packet[3] + 1, OK);
    }

    private static void passReplies(Socket server, Socket client) {
        try {
            server.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException gone) {
            // The other direction ends too.
        }
    }

    /** With its header: three bytes of length and a sequence number. */
    private byte[] read(DataInputStream in) throws IOException {
        int header = in.readInt();
        byte[] packet = ByteBuffer.allocate(4 + (Integer.reverseBytes(header) & 0xffffff))
                .putInt(header)
                .array();
        in.readFully(packet, 4, packet.length - 4);
        received.add(new String(packet, ISO_8859_1));
        return packet;
    }

    private static void write(OutputStream out, int sequence, byte[] payload) throws IOException {
        out.write(ByteBuffer.allocate(4 + payload.length)
                .putInt(Integer.reverseBytes(payload.length | sequence << 24))
                .put(payload)
                .array());
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
