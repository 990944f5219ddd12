package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.security.sasl.SaslException;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.NumericDate;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;

/** Asks an identity provider for a token, with the client credentials grant of RFC 6749. */
final class TokenEndpoint implements BrokerToken.Provider {
    private final ProviderDocument endpoint;
    private final String form;
    /** The Authorization headers to try, the last accepted one first. */
    private volatile List<String> authorizations;

    /**
     * RFC 6749, 2.3.1 has the id and the secret form-encoded, but some providers do not decode them, and Kafka by
     * default does not encode them. So unless {@code urlencode} is set, the other form is tried if one is refused.
     */
    TokenEndpoint(
            ProviderDocument endpoint,
            String clientId,
            String clientSecret,
            String scope,
            Optional<Boolean> urlencode) {
        this.endpoint = endpoint;
        String encoded = basic(URLEncoder.encode(clientId, UTF_8), URLEncoder.encode(clientSecret, UTF_8));
        String asWritten = basic(clientId, clientSecret);
        authorizations = urlencode
                .map(encodes -> List.of(encodes ? encoded : asWritten))
                .orElseGet(() -> Stream.of(encoded, asWritten).distinct().toList());
        form = "grant_type=client_credentials" + (scope.isEmpty() ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8));
    }

    /** The libraries' messages quote the token, so none is passed on. */
    @Override
    public BrokerToken.Issued fetch() throws IOException {
        try {
            var response = new JsonObject(post());
            String token = Objects.toString(response.getValue("access_token"), "");
            // The peers check the token. Here it is read only for the time at which they will stop accepting it.
            NumericDate expiry = new JwtConsumerBuilder()
                    .setSkipAllValidators()
                    .setDisableRequireSignature()
                    .setSkipSignatureVerification()
                    .build()
                    .processToClaims(token)
                    .getExpirationTime();
            if (expiry == null) {
                throw new SaslException("the access_token has no expiry");
            }
            return new BrokerToken.Issued(token, expiry.getValueInMillis());
        } catch (DecodeException e) {
            throw new SaslException("the answer is not JSON");
        } catch (InvalidJwtException | MalformedClaimException e) {
            throw new SaslException("the answer has no access_token that is a JWT");
        }
    }

    private String post() throws IOException {
        List<String> candidates = authorizations;
        try {
            return endpoint.post(candidates.get(0), form);
        } catch (ProviderDocument.Refused e) {
            if (candidates.size() == 1) {
                throw e;
            }
            String response = endpoint.post(candidates.get(1), form);
            authorizations = List.of(candidates.get(1), candidates.get(0));
            return response;
        }
    }

    private static String basic(String id, String secret) {
        return "Basic " + Base64.getEncoder().encodeToString((id + ":" + secret).getBytes(UTF_8));
    }
}
