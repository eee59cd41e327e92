package io.github.mysqlexactlyonce.sink.config;

import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.SinkOptions;
import io.github.mysqlexactlyonce.target.Target;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;

/** Another exactly-once sink of the same job on the same server, whose table may be a parent or a child. */
@Internal
public final class Sibling implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int sinkNumber;
    private final Target target;
    private final TableName ledger;
    private final List<String> journalRoots;
    private final Duration maxRowWait;

    public Sibling(int sinkNumber, SinkSpec spec, ReadableConfig jobConfig) {
        this.sinkNumber = sinkNumber;
        this.target = spec.target();
        this.ledger = spec.ledger();
        this.journalRoots = JobSettings.journalRoots(spec, jobConfig);
        this.maxRowWait = spec.get(SinkOptions.MAX_ROW_WAIT);
    }

    public int sinkNumber() {
        return sinkNumber;
    }

    public Target target() {
        return target;
    }

    public TableName ledger() {
        return ledger;
    }

    public List<String> journalRoots() {
        return journalRoots;
    }

    public Duration maxRowWait() {
        return maxRowWait;
    }
}
