package io.github.mysqlexactlyonce.testing;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Ports on 127.0.0.1. */
public final class Loopback {
    /** Keeps all of Flink's servers off other interfaces. */
    public static final Map<String, String> FLINK_SETTINGS = Stream.of(
                    "rest.address",
                    "rest.bind-address",
                    "jobmanager.rpc.address",
                    "jobmanager.bind-host",
                    "taskmanager.host",
                    "taskmanager.bind-host")
            .collect(toUnmodifiableMap(name -> name, name -> "127.0.0.1"));

    private static final int FIRST_PORT = 12_000;
    private static final int PORTS = 20_000;
    /** JVMs that run side by side start far apart. */
    private static final AtomicInteger NEXT =
            new AtomicInteger((int) (ProcessHandle.current().pid() * 1009 % PORTS));

    private Loopback() {}

    /** Below the range from which the system hands out ports, so that no other socket gets it before its server starts. */
    public static int freePort() throws IOException {
        while (true) {
            int port = FIRST_PORT + NEXT.getAndIncrement() % PORTS;
            try (var free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return free.getLocalPort();
            } catch (BindException taken) {
                // The next one may be free.
            }
        }
    }

    public static boolean isListening(int port) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
