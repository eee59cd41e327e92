package io.github.mysqlexactlyonce.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** A network between two loopback ports that a test can slow down, redirect and break. */
public final class TcpProxy implements AutoCloseable {
    private final InetAddress loopback = InetAddress.getLoopbackAddress();
    private final ServerSocket listener = new ServerSocket(0, 128, loopback);
    private final ExecutorService threads = Executors.newCachedThreadPool(new ExecutorThreadFactory("proxy"));
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicInteger lostReplies = new AtomicInteger();
    private final AtomicLong bytesCarried = new AtomicLong();
    private volatile int targetPort;
    private volatile long oneWayNanos;
    private volatile boolean partitioned;
    private volatile Predicate<String> loseReply;

    public TcpProxy(int targetPort) throws IOException {
        this.targetPort = targetPort;
        threads.execute(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Sends new connections to another port. Open ones stay where they are until {@link #cutConnections()}. */
    public void switchTo(int port) {
        targetPort = port;
    }

    public void cutConnections() {
        links.forEach(Link::close);
    }

    /** Adds this much to each round trip, without limiting the bandwidth. */
    public void delay(Duration roundTrip) {
        oneWayNanos = roundTrip.toNanos() / 2;
    }

    /** The server runs each matching request, but the connection is cut in place of its reply. */
    public void loseRepliesTo(Predicate<String> request) {
        loseReply = request;
    }

    /** Loses the reply to the next request that contains the text. */
    public void loseNextReplyTo(String text) {
        var armed = new AtomicBoolean(true);
        loseRepliesTo(request -> request.contains(text) && armed.getAndSet(false));
    }

    /** In both directions, on all connections so far. */
    public long bytesCarried() {
        return bytesCarried.get();
    }

    public int lostReplies() {
        return lostReplies.get();
    }

    /** Silences open and new connections: sockets stay open, and neither bytes nor a close get across. */
    public void partition() {
        partitioned = true;
        links.forEach(link -> link.silent = true);
    }

    /** Lets new connections through again. Silenced ones stay so, as behind a firewall that has forgotten them. */
    public void heal() {
        partitioned = false;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        threads.shutdownNow();
        cutConnections();
    }

    private boolean isDoomed(byte[] request, int length) {
        return loseReply != null && loseReply.test(new String(request, 0, length, ISO_8859_1));
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                new Link(listener.accept()).open();
            } catch (IOException closed) {
                return;
            }
        }
    }

    /** Bytes on their way; none at all stand for the sender's close. */
    private static final class Chunk {
        final byte[] bytes;
        final long dueNanos;

        Chunk(byte[] bytes, long dueNanos) {
            this.bytes = bytes;
            this.dueNanos = dueNanos;
        }
    }

    /** One client's connection, and the one to the server that belongs to it. */
    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;
        private volatile boolean losesNextReply;

        Link(Socket client) {
            this.client = client;
        }

        void open() {
            links.add(this);
            if (partitioned) {
                return;
            }
            try {
                server.connect(new InetSocketAddress(loopback, targetPort));
                carry(client, server);
                carry(server, client);
            } catch (IOException | RejectedExecutionException serverOrProxyIsDown) {
                close();
            }
        }

        private void carry(Socket from, Socket to) throws IOException {
            to.setTcpNoDelay(true);
            BlockingQueue<Chunk> wire = new LinkedBlockingQueue<>(256);
            threads.execute(() -> receive(from, wire));
            threads.execute(() -> deliver(wire, to));
        }

        private void receive(Socket from, BlockingQueue<Chunk> wire) {
            byte[] buffer = new byte[1 << 16];
            try {
                byte[] bytes;
                do {
                    bytes = read(from, buffer);
                    wire.put(new Chunk(bytes, System.nanoTime() + oneWayNanos));
                } while (bytes.length > 0);
            } catch (InterruptedException proxyClosed) {
                close();
            }
        }

        private byte[] read(Socket from, byte[] buffer) {
            int length;
            try {
                length = Math.max(0, from.getInputStream().read(buffer));
            } catch (IOException reset) {
                length = 0;
            }
            if (length > 0 && from == server && losesNextReply) {
                lostReplies.incrementAndGet();
                length = 0;
            } else if (from == client && length > 0 && isDoomed(buffer, length)) {
                losesNextReply = true;
            }
            bytesCarried.addAndGet(length);
            return Arrays.copyOf(buffer, length);
        }

        private void deliver(BlockingQueue<Chunk> wire, Socket to) {
            try {
                for (Chunk chunk = wire.take(); chunk.bytes.length > 0; chunk = wire.take()) {
                    // Thread.sleep would round up to whole milliseconds.
                    while (chunk.dueNanos - System.nanoTime() > 0) {
                        LockSupport.parkNanos(chunk.dueNanos - System.nanoTime());
                    }
                    if (!silent) {
                        to.getOutputStream().write(chunk.bytes);
                    }
                }
            } catch (IOException | InterruptedException ended) {
                // Closed below.
            }
            if (!silent) {
                close();
            }
        }

        void close() {
            IOUtils.closeAllQuietly(client, server);
            links.remove(this);
        }
    }
}
