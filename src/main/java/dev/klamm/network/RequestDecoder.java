package dev.klamm.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.FrameHeaders;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;

/** Reads the requests of one connection. A request's header is key, version, correlation id and client id. */
final class RequestDecoder {
    private static final int VERSION_AT = 2;
    private static final int CORRELATION_ID_AT = 4;
    private static final int CLIENT_ID_AT = 8;
    private static final int SHORTEST_REQUEST_BYTES = 10;

    private static final int TLS_HANDSHAKE = 0x1603;
    private static final Set<String> HTTP_PREFIXES =
            Set.of("GET ", "HEAD", "POST", "PUT ", "DELE", "OPTI", "PATC", "CONN", "PRI ");

    private final RequestRoutes routes;
    private final int maxRequestBytes;
    private final RequestSizeLimit sizeLimit;
    private final BooleanSupplier mayBeBroker;

    // A client sends the same id with each request, so it is decoded only when it changes.
    private byte[] clientIdBytes = {};
    private String clientId = "";

    RequestDecoder(RequestRoutes routes, int maxRequestBytes, RequestSizeLimit sizeLimit, BooleanSupplier mayBeBroker) {
        this.sizeLimit = sizeLimit;
        this.mayBeBroker = mayBeBroker;
        this.routes = routes;
        this.maxRequestBytes = maxRequestBytes;
    }

    void checkLength(int claimedBytes) throws BadRequestException {
        if (claimedBytes < SHORTEST_REQUEST_BYTES || claimedBytes > maxRequestBytes) {
            throw new BadRequestException(explainLength(claimedBytes));
        }
    }

    /** Finds a whole frame's route without moving its position. A too-new ApiVersions is routed, to get its error. */
    RequestRoute<?, ?> route(ByteBuffer frame) throws BadRequestException {
        short key = key(frame);
        RequestRoute<?, ?> route = routes.find(key);
        if (route == null) {
            throw new BadRequestException("it sent a request with the API key " + key + ", which is not served");
        }
        Api<?, ?> api = route.api();
        if (!api.supports(version(frame)) && key != Apis.API_VERSIONS.key()) {
            throw new BadRequestException("it sent %s v%d, and v%d to v%d are served. Change the client's version"
                    .formatted(api, version(frame), api.oldestVersion(), api.latestVersion()));
        }
        return route;
    }

    /** The only response to an unsupported version. It lists the supported versions, in the layout of v0. */
    @SuppressWarnings("unchecked") // route lets no other API through in an unsupported version.
    static <R> R responseToTooNewApiVersions(Api<?, R> api) {
        var response = new ApiVersionsResponseData().setErrorCode(Errors.UNSUPPORTED_VERSION.code());
        response.apiKeys()
                .add(new ApiVersion()
                        .setApiKey(api.key())
                        .setMinVersion(api.oldestVersion())
                        .setMaxVersion(api.latestVersion()));
        return (R) response;
    }

    static short key(ByteBuffer frame) {
        return frame.getShort(frame.position());
    }

    static short version(ByteBuffer frame) {
        return frame.getShort(frame.position() + VERSION_AT);
    }

    static int correlationId(ByteBuffer frame) {
        return frame.getInt(frame.position() + CORRELATION_ID_AT);
    }

    /** Consumes the frame. Bytes after the message are ignored, as Kafka does and some clients need. */
    <Q> Q read(Api<Q, ?> api, ByteBuffer frame) throws BadRequestException {
        short version = version(frame);
        int sizeBytes = frame.remaining();
        boolean control = InterBrokerRequests.isControl(api.key()) && mayBeBroker.getAsBoolean();
        try {
            readClientId(frame.position(frame.position() + CLIENT_ID_AT));
            var in = control ? new ByteBufferAccessor(frame) : sizeLimit.readerOf(frame);
            if (api.isFlexible(version)) {
                FrameHeaders.skipTaggedFields(in);
            }
            Q request = api.request().read(in, version);
            if (sizeLimit.mayBeExceededBy(sizeBytes)
                    && !(InterBrokerRequests.isReplication(request) && mayBeBroker.getAsBoolean())) {
                sizeLimit.check(request);
            }
            return request;
        } catch (RuntimeException e) {
            String detail = e.getMessage() == null ? "it ends too soon" : e.getMessage();
            throw new BadRequestException("its " + api + " v" + version + " request is malformed: " + detail);
        }
    }

    /** The client id of the last request read. */
    String clientId() {
        return clientId;
    }

    private void readClientId(ByteBuffer frame) {
        int length = Math.max(0, frame.getShort());
        if (isKnownClientId(frame, length)) {
            frame.position(frame.position() + length);
        } else {
            var bytes = new byte[length];
            frame.get(bytes);
            clientIdBytes = bytes;
            clientId = new String(bytes, UTF_8);
        }
    }

    private boolean isKnownClientId(ByteBuffer frame, int length) {
        if (length != clientIdBytes.length || length > frame.remaining()) {
            return false;
        }
        for (int i = 0, start = frame.position(); i < length; i++) {
            if (frame.get(start + i) != clientIdBytes[i]) {
                return false;
            }
        }
        return true;
    }

    private String explainLength(int claimedBytes) {
        if (claimedBytes >>> Short.SIZE == TLS_HANDSHAKE) {
            return "it speaks TLS to a plaintext listener. Set the client's security.protocol to PLAINTEXT";
        }
        byte[] opening = ByteBuffer.allocate(Integer.BYTES).putInt(claimedBytes).array();
        if (HTTP_PREFIXES.contains(new String(opening, US_ASCII))) {
            return "it speaks HTTP to a Kafka listener. HTTP is served on dashboard.port";
        }
        if (claimedBytes > maxRequestBytes) {
            return "it announced a request of %d bytes, and the limit is %d. Send less, or raise socket.request.max.bytes"
                            .formatted(claimedBytes, maxRequestBytes)
                    + " and give the JVM four times that";
        }
        return "it announced a request of " + claimedBytes + " bytes, which cannot hold a header";
    }
}
