package io.github.mysqlexactlyonce.pipeline;

import java.lang.reflect.Constructor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.TwoPhaseCommittingSink;
import org.apache.flink.cdc.common.configuration.Configuration;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.factories.*;
import org.apache.flink.cdc.common.factories.DataSinkFactory;
import org.apache.flink.cdc.common.factories.FactoryHelper;
import org.apache.flink.cdc.common.pipeline.SchemaChangeBehavior;
import org.apache.flink.cdc.common.route.RouteRule;
import org.apache.flink.cdc.common.sink.*;
import org.apache.flink.cdc.common.sink.DataSink;
import org.apache.flink.cdc.common.sink.MetadataApplier;
import org.apache.flink.cdc.runtime.operators.schema.regular.SchemaOperatorFactory;
import org.apache.flink.cdc.runtime.operators.sink.DataSinkWriterOperatorFactory;
import org.apache.flink.cdc.runtime.partitioning.*;
import org.apache.flink.cdc.runtime.typeutils.EventTypeInfo;
import org.apache.flink.cdc.runtime.typeutils.PartitioningEventTypeInfo;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.WithPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.WithPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.runtime.operators.sink.CommitterOperatorFactory;

/** The operators of Flink CDC 3.5 or 3.6, connected as their composer does it. */
final class WiredPipeline {
    private static final String SCHEMA_OPERATOR = "schema-operator";

    final Map<String, String> options = new HashMap<>();
    final List<RouteRule> routes = new ArrayList<>();
    final Set<SchemaChangeEventType> accepted = EnumSet.allOf(SchemaChangeEventType.class);
    SchemaChangeBehavior behavior = SchemaChangeBehavior.EVOLVE;
    boolean bounded;

    WiredPipeline(String url, String username, String password) {
        options.putAll(Map.of("url", url, "username", username, "password", password));
    }

    DataSink dataSink() {
        DataSinkFactory factory =
                (DataSinkFactory) ServiceLoader.load(Factory.class).findFirst().orElseThrow();
        return factory.createDataSink(new FactoryHelper.DefaultContext(
                Configuration.fromMap(options),
                Configuration.fromMap(Map.of("local-time-zone", "UTC")),
                getClass().getClassLoader()));
    }

    @SuppressWarnings("unchecked")
    <C> void addTo(StreamExecutionEnvironment env, EventLog log) throws ReflectiveOperationException {
        DataSink dataSink = dataSink();
        Sink<Event> sink = ((FlinkSinkProvider) dataSink.getEventSinkProvider()).getSink();
        var committing = (TwoPhaseCommittingSink<Event, C>) sink;
        OperatorID schemaOperator = idOfSchemaOperator();
        int parallelism = env.getParallelism();
        DataStream<Event> events = env.fromSource(
                        new EventLogSource(log, bounded), WatermarkStrategy.noWatermarks(), "log", new EventTypeInfo())
                .transform(
                        "SchemaOperator",
                        new EventTypeInfo(),
                        schemaOperator(dataSink.getMetadataApplier().setAcceptedSchemaEvolutionTypes(accepted)))
                .uid(SCHEMA_OPERATOR)
                .transform(
                        "PrePartition",
                        new PartitioningEventTypeInfo(),
                        new RegularPrePartitionOperator(
                                schemaOperator,
                                parallelism,
                                dataSink.getDataChangeEventHashFunctionProvider(parallelism)))
                .partitionCustom(new EventPartitioner(), new PartitioningEventKeySelector())
                .map(new PostPartitionProcessor(), new EventTypeInfo());
        TypeInformation<CommittableMessage<C>> messages =
                CommittableMessageTypeInfo.of(committing::getCommittableSerializer);
        DataStream<CommittableMessage<C>> written = ((WithPreWriteTopology<Event>) sink)
                .addPreWriteTopology(events)
                .transform("Writer", messages, new DataSinkWriterOperatorFactory<>(sink, false, schemaOperator));
        ((WithPreCommitTopology<Event, C>) sink)
                .addPreCommitTopology(written)
                .transform("Committer", messages, new CommitterOperatorFactory<>(committing, false, true));
    }

    /** Flink 1.20 tells the id for a uid only through a job graph. */
    private static OperatorID idOfSchemaOperator() {
        var env = new StreamExecutionEnvironment();
        env.fromSequence(0, 0).uid(SCHEMA_OPERATOR).map(n -> n);
        return env.getStreamGraph()
                .getJobGraph()
                .getVertices()
                .iterator()
                .next()
                .getOperatorIDs()
                .get(1)
                .getGeneratedOperatorID();
    }

    /** Release 3.6 has added a parameter, of which the first value is the default. */
    private SchemaOperatorFactory schemaOperator(MetadataApplier applier) throws ReflectiveOperationException {
        Constructor<?> constructor = SchemaOperatorFactory.class.getConstructors()[0];
        List<Object> arguments = new ArrayList<>(List.of(applier, routes, Duration.ofSeconds(20), behavior, "UTC"));
        if (constructor.getParameterCount() > arguments.size()) {
            arguments.add(2, constructor.getParameterTypes()[2].getEnumConstants()[0]);
        }
        return (SchemaOperatorFactory) constructor.newInstance(arguments.toArray());
    }
}
