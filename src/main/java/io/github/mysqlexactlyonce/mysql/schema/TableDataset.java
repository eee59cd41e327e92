package io.github.mysqlexactlyonce.mysql.schema;

import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;

/** A table as OpenLineage names it. Of several hosts, the first stands for all. */
@Internal
public final class TableDataset implements LineageDataset {
    private final String namespace;
    private final String name;

    public TableDataset(ConnectionOptions connection, TableName table) {
        this.namespace = "mysql://" + connection.addresses().split(",", -1)[0];
        this.name = table.toString();
    }

    @Override
    public String namespace() {
        return namespace;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Map<String, LineageDatasetFacet> facets() {
        return Map.of();
    }
}
