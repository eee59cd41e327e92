package io.github.mysqlexactlyonce.testing;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.testcontainers.mysql.MySQLContainer;

/** MySQL's official image, through Testcontainers. */
final class DockerMysqld implements Mysqld {
    private final MySQLContainer container;

    DockerMysqld(String version, int port, List<String> flags) {
        container = new MySQLContainer("mysql:" + version)
                .withUsername("root")
                .withPassword("")
                .withCommand(flags.toArray(String[]::new));
        // A port that Docker chooses would change at a restart.
        container.setPortBindings(List.of("127.0.0.1:" + port + ":" + MySQLContainer.MYSQL_PORT));
    }

    @Override
    public void start() {
        if (container.getContainerId() == null) {
            container.start();
        } else {
            container
                    .getDockerClient()
                    .startContainerCmd(container.getContainerId())
                    .exec();
        }
    }

    @Override
    public void kill() {
        if (isAlive()) {
            container
                    .getDockerClient()
                    .killContainerCmd(container.getContainerId())
                    .exec();
            FlinkJob.await(() -> !isAlive());
        }
    }

    @Override
    public boolean isAlive() {
        return container.isRunning();
    }

    @Override
    public String log() {
        return container.getLogs();
    }

    @Override
    public Optional<Duration> cpuTime() {
        return Optional.empty();
    }

    @Override
    public InetSocketAddress replicationAddress() {
        var networks = container.getCurrentContainerInfo().getNetworkSettings().getNetworks();
        String host = networks.values().iterator().next().getIpAddress();
        return InetSocketAddress.createUnresolved(host, MySQLContainer.MYSQL_PORT);
    }

    @Override
    public void close() {
        container.stop();
    }
}
