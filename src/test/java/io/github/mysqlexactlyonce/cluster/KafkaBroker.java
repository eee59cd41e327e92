package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One real broker on loopback, with two partitions for each topic. */
final class KafkaBroker implements AutoCloseable {
    static final String TOMBSTONE = "<tombstone>";

    private final List<Path> jars = Jars.withDependencies("org.apache.kafka:kafka_2.13:3.9.1", Jars.LOGGER);
    private final int port = Loopback.freePort();
    private final Path folder;
    private final Child broker;

    KafkaBroker(Path folder) throws IOException {
        this.folder = folder;
        String controller = "127.0.0.1:" + Loopback.freePort();
        Files.write(
                folder.resolve("kafka.properties"),
                List.of(
                        "process.roles=broker,controller",
                        "node.id=1",
                        "controller.quorum.voters=1@" + controller,
                        "controller.listener.names=CONTROLLER",
                        "listeners=PLAINTEXT://" + address() + ",CONTROLLER://" + controller,
                        "log.dirs=kafka-data",
                        "num.partitions=2",
                        "offsets.topic.replication.factor=1",
                        "offsets.topic.num.partitions=1"));
        start("kafka.tools.StorageTool", "format", "-t", "AAAAAAAAAAAAAAAAAAAAAw", "-c", "kafka.properties")
                .finish();
        broker = start("kafka.Kafka", "kafka.properties");
        broker.await(() -> Loopback.isListening(port));
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    /** Each message is a key, a tab and a value. */
    void send(String topic, String... messages) throws IOException {
        Path input = Files.write(folder.resolve("messages"), List.of(messages));
        ProcessBuilder producer = Child.java(
                folder,
                Child.THIS_JDK,
                jars,
                "kafka.tools.ConsoleProducer",
                "--bootstrap-server",
                address(),
                "--topic",
                topic,
                "--sync",
                "--message-send-max-retries",
                "1000",
                "--property",
                "parse.key=true",
                "--property",
                "null.marker=" + TOMBSTONE);
        new Child(folder, "producer", producer.redirectInput(input.toFile())).finish();
    }

    private Child start(String main, String... arguments) throws IOException {
        return new Child(folder, main, Child.java(folder, Child.THIS_JDK, jars, main, arguments));
    }

    @Override
    public void close() {
        broker.close();
    }
}
