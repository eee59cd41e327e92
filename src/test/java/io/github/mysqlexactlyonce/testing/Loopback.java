package io.github.mysqlexactlyonce.testing;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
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

    private Loopback() {}

    public static int freePort() throws IOException {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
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
