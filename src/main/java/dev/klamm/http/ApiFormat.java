package dev.klamm.http;

import dev.klamm.json.JsonMapper;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.function.Function;

/**
 * The wire format of one HTTP API. The server, the routing and the logins are shared by all APIs.
 *
 * @param prefix comes before the path of each route
 * @param contentType of requests and responses, whose bodies are JSON
 */
public record ApiFormat(String prefix, String contentType, Function<HttpError, Record> errorBody) {
    /** Sends the error. An unread body is discarded, or a client that is still sending would never read the error. */
    public void refuse(HttpServerRequest request, HttpError httpError) {
        if (!request.isEnded()) {
            request.resume();
        }
        Buffer body = JsonMapper.write(errorBody.apply(httpError)).toBuffer();
        send(request.response(), httpError.kind().status, body);
    }

    void send(HttpServerResponse response, int status, Buffer body) {
        if (response.ended() || response.closed()) {
            return;
        }
        if (body.length() > 0) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, contentType);
        }
        response.setStatusCode(status).end(body);
    }
}
