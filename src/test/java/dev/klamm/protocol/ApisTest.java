package dev.klamm.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.codec.GeneratedCodec;
import dev.klamm.protocol.codec.MessageCodec;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ApisTest {
    static Stream<Field> constants() {
        return Stream.of(Apis.class.getFields());
    }

    @Test
    void theTableIsOrderedByKey() throws Exception {
        var keys = new ArrayList<Short>();
        for (Field constant : constants().toList()) {
            keys.add(((Api<?, ?>) constant.get(null)).key());
        }
        assertThat(keys).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @MethodSource("constants")
    void agreesWithKafkaClients(Field constant) throws Exception {
        var api = (Api<?, ?>) constant.get(null);
        if (api.isOwn()) {
            assertThat(ApiKeys.hasId(api.key())).isFalse();
            return;
        }
        ApiKeys kafka = ApiKeys.forId(api.key());
        assertThat(constant.getName()).isEqualTo(kafka.name());
        assertThat(api.name()).isEqualTo(kafka.name);
        if (!kafka.hasValidVersion()) {
            return; // The controller's requests, which KafkaBytesTest covers.
        }

        assertThat(api.latestVersion()).isLessThanOrEqualTo(kafka.latestVersion(false));
        assertThat(api.oldestVersion()).isLessThanOrEqualTo(kafka.oldestVersion());
        for (short version = kafka.oldestVersion(); api.supports(version); version++) {
            assertThat(api.isFlexible(version)).isEqualTo(kafka.requestHeaderVersion(version) == 2);
            assertThat(api.hasFlexibleResponseHeader(version)).isEqualTo(kafka.responseHeaderVersion(version) == 1);
        }
        var declared = ((ParameterizedType) constant.getGenericType()).getActualTypeArguments();
        assertThat(reread(api.request(), kafka.messageType.newRequest(), api.latestVersion()))
                .isExactlyInstanceOf((Class<?>) declared[0]);
        Object response = reread(api.response(), kafka.messageType.newResponse(), api.latestVersion());
        assertThat(response).isExactlyInstanceOf((Class<?>) declared[1]);
        assertThat(ResponseErrors.firstIn(response)).isZero();
    }

    private static Object reread(MessageCodec<?> codec, ApiMessage message, short version) {
        byte[] bytes = new GeneratedCodec<ApiMessage>(message.getClass().getSimpleName()).toBytes(message, version);
        return codec.read(ByteBuffer.wrap(bytes), version);
    }
}
