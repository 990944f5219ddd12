package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Objects;
import javax.security.sasl.SaslException;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.NumericDate;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;

/** Asks an identity provider for a token, with the client credentials grant of RFC 6749. */
final class TokenEndpoint implements BrokerToken.Provider {
    private final Resource endpoint;
    private final String authorization;
    private final String form;

    TokenEndpoint(Resource endpoint, String clientId, String clientSecret, String scope) {
        this.endpoint = endpoint;
        authorization = "Basic " + Base64.getEncoder().encodeToString((clientId + ":" + clientSecret).getBytes(UTF_8));
        form = "grant_type=client_credentials" + (scope.isEmpty() ? "" : "&scope=" + URLEncoder.encode(scope, UTF_8));
    }

    /** The libraries' messages quote the token, so none is passed on. */
    @Override
    public BrokerToken.Issued fetch() throws IOException {
        try {
            var answer = new JsonObject(endpoint.post(authorization, form));
            String token = Objects.toString(answer.getValue("access_token"), "");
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
}
