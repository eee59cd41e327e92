package io.github.mysqlexactlyonce.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Stands in for a proxy that speaks MySQL's protocol. It greets clients with a version and ids of its own, and lets a rule replace each
 * statement before a real server runs it, so even its errors are that server's.
 */
public final class StatementProxy implements AutoCloseable {
    private static final int COM_QUERY = 3;
    private static final int HEADER_BYTES = 4;

    private final InetAddress loopback = InetAddress.getLoopbackAddress();
    private final ServerSocket listener = new ServerSocket(0, 128, loopback);
    private final ExecutorService threads = Executors.newCachedThreadPool(new ExecutorThreadFactory("statement-proxy"));
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final int serverPort;
    private final IntFunction<UnaryOperator<String>> rules;
    private volatile int refusal;

    /** {@code rules} makes the rule for one client, given the id that it was greeted with. */
    public StatementProxy(int serverPort, IntFunction<UnaryOperator<String>> rules) throws IOException {
        this.serverPort = serverPort;
        this.rules = rules;
        threads.execute(this::accept);
    }

    /** A statement that fails with this error. */
    public static String error(int code, String state, String message) {
        return String.format("SIGNAL SQLSTATE '%s' SET MYSQL_ERRNO = %d, MESSAGE_TEXT = '%s'", state, code, message);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Cuts all connections, and greets new ones with this error until it is called with 0. */
    public void refuseWith(int code) {
        refusal = code;
        sockets.forEach(IOUtils::closeQuietly);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        sockets.forEach(IOUtils::closeQuietly);
        threads.shutdownNow();
    }

    private void accept() {
        try {
            // Far from the server's own ids.
            for (int next = 1_000_000; ; next++) {
                int id = next;
                Socket client = listener.accept();
                sockets.add(client);
                threads.execute(() -> serve(client, id));
            }
        } catch (IOException | RejectedExecutionException closed) {
            close();
        }
    }

    private void serve(Socket client, int id) {
        try (client;
                Socket server = new Socket(loopback, serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            Packet greeting = Packet.read(server);
            if (refusal != 0) {
                new Packet(0, "\u00ff" + littleEndian(refusal, 2) + "No destinations available").write(client);
                return;
            }
            int idAt = greeting.bytes.indexOf(0) + 1;
            new Packet(
                            0,
                            greeting.bytes.charAt(0) + "8.0.11\0" + littleEndian(id, 4)
                                    + greeting.bytes.substring(idAt + 4))
                    .write(client);
            threads.execute(() -> reply(server, client));
            UnaryOperator<String> rule = rules.apply(id);
            while (true) {
                Packet.read(client).rewritten(rule).write(server);
            }
        } catch (IOException | RejectedExecutionException ended) {
            sockets.remove(client);
        }
    }

    private static void reply(Socket server, Socket client) {
        try (client) {
            server.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException ended) {
            IOUtils.closeQuietly(server);
        }
    }

    private static String littleEndian(int number, int bytes) {
        return new String(
                ByteBuffer.allocate(4)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(number)
                        .array(),
                0,
                bytes,
                ISO_8859_1);
    }

    private static final class Packet {
        final int sequence;
        /** One character for each. */
        final String bytes;

        Packet(int sequence, String bytes) {
            this.sequence = sequence;
            this.bytes = bytes;
        }

        static Packet read(Socket from) throws IOException {
            var in = new DataInputStream(from.getInputStream());
            int header = Integer.reverseBytes(in.readInt());
            return new Packet(header >>> 24, new String(in.readNBytes(header & 0xffffff), ISO_8859_1));
        }

        Packet rewritten(UnaryOperator<String> rule) {
            if (sequence != 0 || bytes.charAt(0) != COM_QUERY) {
                return this;
            }
            // A server that takes query attributes is first told that there are none.
            int start = bytes.charAt(1) == 0 ? 3 : 1;
            return new Packet(0, bytes.substring(0, start) + rule.apply(bytes.substring(start)));
        }

        void write(Socket to) throws IOException {
            to.getOutputStream()
                    .write((littleEndian(bytes.length() | sequence << 24, HEADER_BYTES) + bytes).getBytes(ISO_8859_1));
        }
    }
}
