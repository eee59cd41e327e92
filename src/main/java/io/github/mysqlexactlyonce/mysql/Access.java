package io.github.mysqlexactlyonce.mysql;

/** What a pool's sessions are for. */
public enum Access {
    /** Any reachable host; each statement is its own transaction. */
    READ,
    /** Only a host that is not read-only; nothing takes effect before {@link Session#commit()}. */
    WRITE
}
