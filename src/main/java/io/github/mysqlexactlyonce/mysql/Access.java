package io.github.mysqlexactlyonce.mysql;

import org.apache.flink.annotation.Internal;

/** What a pool's sessions are for. */
@Internal
public enum Access {
    /** The host that is not read-only, or else any that answers. Each statement is its own transaction. */
    READ,
    /** Like {@link #READ}, but never a replica, which may lag: what is read here is written back. */
    READ_FOR_UPDATE,
    /** Only a host that is not read-only; nothing takes effect before {@link Session#commit()}. */
    WRITE
}
