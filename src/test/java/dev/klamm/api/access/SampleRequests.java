package dev.klamm.api.access;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.ControlledShutdown;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.protocol.StopReplica;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Makes a request of any type and version from its schema: each list has one item, and each text is the same name. */
record SampleRequests(String name, Uuid topicId, int replicaId) {
    Object of(Api<?, ?> api, short version) throws ReflectiveOperationException {
        return switch (api.name()) {
            case "LeaderAndIsr" -> new LeaderAndIsr.Request(9, false, 99, -1, (byte) 0, List.of(), List.of(), 0);
            case "StopReplica" ->
                new StopReplica.Request(
                        9,
                        false,
                        99,
                        -1,
                        List.of(new StopReplica.Topic(
                                name, List.of(new StopReplica.Partition(0, -2, true, 0)), Uuid.ZERO_UUID)),
                        0);
            case "UpdateMetadata" -> api.request().read(ByteBuffer.wrap(emptyUpdate()), version);
            case "ControlledShutdown" -> new ControlledShutdown.Request(1, -1);
            default -> generated(api, version);
        };
    }

    /** Ids, epochs, two empty lists and no tagged field. */
    private static byte[] emptyUpdate() {
        return ByteBuffer.allocate(20)
                .putInt(9)
                .put((byte) 0)
                .putInt(99)
                .putLong(-1)
                .put(new byte[] {1, 1, 0})
                .array();
    }

    /** A version that kafka-clients has dropped is built as its oldest one, and later written in its own layout. */
    private Object generated(Api<?, ?> api, short version) throws ReflectiveOperationException {
        Class<?> message = Class.forName("org.apache.kafka.common.message." + api.name() + "RequestData");
        short kept = (short)
                Math.max(version, message.getField("LOWEST_SUPPORTED_VERSION").getShort(null));
        Schema schema = ((Schema[]) message.getField("SCHEMAS").get(null))[kept];
        Uuid id = api.name().equals("Metadata") && version < 12 ? Uuid.ZERO_UUID : topicId;
        Object struct = new SampleRequests(name, id, replicaId).value(schema, "");
        ByteBuffer bytes = ByteBuffer.allocate(schema.sizeOf(struct));
        schema.write(bytes, struct);
        return api.request().read(bytes.flip(), kept);
    }

    private Object value(Type type, String field) {
        if (field.equals("cursor")) {
            return null;
        } else if (type instanceof Schema schema) {
            var struct = new Struct(schema);
            for (BoundField each : schema.fields()) {
                struct.set(each, value(each.def.type, each.def.name));
            }
            return struct;
        } else if (type instanceof TaggedFields) {
            return new TreeMap<Integer, Object>();
        } else if (type.isArray() && field.matches(".*_filters?")) {
            return new Object[0]; // No filter, so that a listing would show everything.
        } else if (type.isArray()) {
            return new Object[] {value(type.arrayElementType().orElseThrow(), field)};
        }
        return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
            case "STRING" -> field.endsWith("_pattern") ? ".*" : name;
            case "UUID" -> topicId;
            case "BOOLEAN" -> false;
            case "BYTES" -> ByteBuffer.allocate(0);
            case "RECORDS" -> MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[1]));
            case "INT8" ->
                Byte.valueOf(
                        field.equals("resource_type")
                                ? ConfigResource.Type.TOPIC.id()
                                : (byte) (field.equals("endpoint_type") ? 1 : 0));
            case "INT16" -> Short.valueOf((short) 1);
            case "UINT16" -> Integer.valueOf(1);
            case "INT32" -> Integer.valueOf(field.equals("replica_id") ? replicaId : 0);
            case "INT64" -> Long.valueOf(0);
            case "FLOAT64" -> Double.valueOf(1);
            default -> throw new AssertionError("No sample of " + type + " for " + field);
        };
    }
}
