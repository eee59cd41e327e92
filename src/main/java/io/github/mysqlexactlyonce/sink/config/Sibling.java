package io.github.mysqlexactlyonce.sink.config;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;

/** Another exactly-once sink of the same job on the same server, whose table may be a parent or a child. */
@Internal
public final class Sibling implements Serializable {
    private static final long serialVersionUID = 1L;

    public final int sinkNumber;
    public final SinkSpec spec;
    public final List<String> journalRoots;

    public Sibling(int sinkNumber, SinkSpec spec, ReadableConfig jobConfig) {
        this.sinkNumber = sinkNumber;
        this.spec = spec;
        this.journalRoots = JobSettings.journalRoots(spec, jobConfig);
    }
}
