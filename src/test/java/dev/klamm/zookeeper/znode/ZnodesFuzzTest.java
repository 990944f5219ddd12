package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.fuzz.FuzzTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Fuzzes znode data. It is refused with {@link IllegalArgumentException}, or can be written back and read again. */
class ZnodesFuzzTest implements FuzzTarget {
    private record Shape<T>(Function<byte[], T> parse, Function<T, byte[]> write, String sample) {
        void check(byte[] data) {
            T read;
            try {
                read = parse.apply(data);
            } catch (IllegalArgumentException refused) {
                return;
            }
            T again = parse.apply(write.apply(read));
            assertThat(parse.apply(write.apply(again))).isEqualTo(again);
        }
    }

    private static final String PARTITIONS = "{'version':1,'partitions':[{'topic':'t','partition':0,'replicas':[1]}]}";

    private static final List<Shape<?>> SHAPES = List.of(
            new Shape<>(
                    BrokerZnode::parse,
                    BrokerZnode::toBytes,
                    "{'version':5,'endpoints':['A://a:1','B://[::1]:2'],'rack':'r','timestamp':'1','jmx_port':-1,"
                            + "'listener_security_protocol_map':{'A':'PLAINTEXT','B':'SSL'},'features':{}}"),
            new Shape<>(ClusterIdZnode::parse, ClusterIdZnode::toBytes, "{'version':'1','id':'x'}"),
            new Shape<>(ConfigChangeZnode::parse, ConfigChangeZnode::toBytes, "{'entity_path':'users/a/clients/b'}"),
            new Shape<>(ConfigZnode::parse, ConfigZnode::toBytes, "{'version':1,'config':{'a':'1'}}"),
            new Shape<>(ControllerEpochZnode::parse, ControllerEpochZnode::toBytes, "7"),
            new Shape<>(ControllerZnode::parse, ControllerZnode::toBytes, "{'version':2,'brokerid':1,'timestamp':'1'}"),
            new Shape<>(LogDirEventZnode::parse, LogDirEventZnode::toBytes, "{'version':1,'broker':1,'event':1}"),
            new Shape<>(
                    PartitionStateZnode::parse,
                    PartitionStateZnode::toBytes,
                    "{'controller_epoch':1,'leader':1,'version':1,'leader_epoch':0,'isr':[1,2]}"),
            new Shape<>(PartitionListZnode::parse, PartitionListZnode::toBytes, PARTITIONS),
            new Shape<>(
                    ProducerIdBlockZnode::parse,
                    block -> block.map(ProducerIdBlockZnode::toBytes).orElse(new byte[0]),
                    "{'version':1,'broker':1,'block_start':'0','block_end':'999'}"),
            new Shape<>(ReassignmentZnode::parse, ReassignmentZnode::toBytes, PARTITIONS),
            new Shape<>(
                    TopicZnode::parse,
                    TopicZnode::toBytes,
                    "{'version':3,'topic_id':'ERITFBUWFxghIiMkJSYnKA','partitions':{'0':[1,2],'1':[2]},"
                            + "'adding_replicas':{'0':[2]},'removing_replicas':{'0':[1]}}"));

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (Shape<?> shape : SHAPES) {
            String json = shape.sample().replace('\'', '"');
            assertThat(shape.parse().apply(json.getBytes(UTF_8))).isNotNull();
            seeds.add(FuzzTarget.choosing(seeds.size(), UTF_8.encode(json)));
        }
        return seeds;
    }

    @Override
    public void run(byte[] input) {
        SHAPES.get(FuzzTarget.choiceIn(input) % SHAPES.size()).check(FuzzTarget.restOf(input));
    }
}
