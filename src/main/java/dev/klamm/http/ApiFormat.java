package dev.klamm.http;

import dev.klamm.json.JsonMapper;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.function.Function;

/**
 * How one API appears on the wire. The server, the routing and the logins are the same for all.
 *
 * @param prefix comes before the path of each route
 * @param contentType of requests and answers, whose bodies are JSON
 */
public record ApiFormat(String prefix, String contentType, Function<HttpError, Record> errorBody) {
    /** A body that nobody has read is dropped, or its sender would never get as far as the answer. */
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
