package dev.klamm.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.config.ListenerSettings;
import dev.klamm.config.Setting;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.security.sasl.Jwks.KeysPendingException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerClientInitialResponse;
import org.jose4j.jwa.AlgorithmConstraints.ConstraintType;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.jwt.consumer.JwtConsumer;
import org.jose4j.jwt.consumer.JwtConsumerBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** OAUTHBEARER (RFC 7628), with JWTs that a key of the JWKS has signed. */
final class OAuthBearerMechanism implements SaslMechanism {
    static final String MODULE = "OAuthBearerLoginModule";

    private static final Logger LOG = LoggerFactory.getLogger(OAuthBearerMechanism.class);

    /** No algorithm with a shared secret, since whoever can read the keys could then sign tokens. */
    private static final String[] ALGORITHMS = {
        "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"
    };

    private static final Map<Integer, String> REASONS_BY_ERROR_CODE = Map.of(
            ErrorCodes.EXPIRED, "has expired",
            ErrorCodes.EXPIRATION_MISSING, "has no expiry",
            ErrorCodes.NOT_YET_VALID, "is not valid yet",
            ErrorCodes.ISSUER_INVALID, "is from another issuer",
            ErrorCodes.ISSUER_MISSING, "names no issuer",
            ErrorCodes.AUDIENCE_INVALID, "is for another audience",
            ErrorCodes.AUDIENCE_MISSING, "names no audience");

    private final JwtConsumer checker;
    private final String nameClaim;

    OAuthBearerMechanism(ListenerSettings settings, Jwks.Timer timer) {
        var rules = new JwtConsumerBuilder()
                .setVerificationKeyResolver(new Jwks(settings, System::nanoTime, timer))
                .setJwsAlgorithmConstraints(ConstraintType.PERMIT, ALGORITHMS)
                .setRequireExpirationTime()
                .setAllowedClockSkewInSeconds(settings.get(Settings.SASL_OAUTHBEARER_CLOCK_SKEW_SECONDS));
        settings.find(Settings.SASL_OAUTHBEARER_EXPECTED_ISSUER)
                .ifPresentOrElse(
                        rules::setExpectedIssuer,
                        () -> requireOptOut(
                                settings,
                                Settings.SASL_OAUTHBEARER_EXPECTED_ISSUER,
                                Settings.SASL_OAUTHBEARER_ALLOW_UNVERIFIED_ISSUER,
                                "iss"));
        List<String> audiences =
                settings.find(Settings.SASL_OAUTHBEARER_EXPECTED_AUDIENCE).orElse(List.of());
        if (audiences.isEmpty()) {
            requireOptOut(
                    settings,
                    Settings.SASL_OAUTHBEARER_EXPECTED_AUDIENCE,
                    Settings.SASL_OAUTHBEARER_ALLOW_UNVERIFIED_AUDIENCE,
                    "aud");
            rules.setSkipDefaultAudienceValidation();
        } else {
            rules.setExpectedAudience(audiences.toArray(String[]::new));
        }
        checker = rules.build();
        nameClaim = settings.get(Settings.SASL_OAUTHBEARER_SUB_CLAIM_NAME);
    }

    /** A refusal is sent as a challenge first, and fails the login once the client has acknowledged it. */
    @Override
    public Exchange begin() {
        return new Exchange() {
            private @Nullable SaslException refusal;

            @Override
            public Step answer(byte[] message) throws SaslException {
                if (refusal != null) {
                    throw refusal;
                }
                OAuthBearerClientInitialResponse initialResponse = parse(message);
                try {
                    return check(initialResponse);
                } catch (SaslException e) {
                    refusal = e;
                    return Step.challenge("{\"status\":\"invalid_token\"}".getBytes(UTF_8));
                }
            }
        };
    }

    @Override
    public boolean accepts(String user, String password) {
        return false;
    }

    /** Issuer and audience are required by default, since a provider may use one key for all of its tenants. */
    private static void requireOptOut(
            ListenerSettings settings, Setting<?> missing, Setting<Boolean> optOut, String claim) {
        if (!settings.get(optOut)) {
            throw new StartupException(
                    "OAUTHBEARER on the listener %s needs %s, or it would accept tokens that are meant for others."
                            .formatted(settings.listenerName(), missing.key()),
                    "Set it to the \"%s\" claim of your tokens. To accept any, set %s to true."
                            .formatted(claim, optOut.key()));
        }
        LOG.warn(
                "The listener {} accepts tokens with any \"{}\" claim, as {} says.",
                settings.listenerName(),
                claim,
                optOut.key());
    }

    private static OAuthBearerClientInitialResponse parse(byte[] message) throws SaslException {
        try {
            return new OAuthBearerClientInitialResponse(message);
        } catch (SaslException | StackOverflowError e) { // Its regular expression recurses once for each extension.
            throw new SaslException("the message is not one of OAUTHBEARER");
        }
    }

    /** The library's messages quote the token, so none is passed on. */
    private Step check(OAuthBearerClientInitialResponse initialResponse) throws SaslException {
        try {
            JwtClaims claims = checker.processToClaims(initialResponse.tokenValue());
            String user = claims.getStringClaimValue(nameClaim);
            if (user == null || user.isBlank()) {
                throw new SaslException("the token has no claim " + nameClaim);
            }
            if (!initialResponse.authorizationId().isEmpty()
                    && !initialResponse.authorizationId().equals(user)) {
                throw new SaslException("a user cannot act as another");
            }
            long leftMs = claims.getExpirationTime().getValueInMillis() - System.currentTimeMillis();
            return new Step(new byte[0], Optional.of(user), Math.max(1, leftMs));
        } catch (InvalidJwtException e) {
            if (e.getCause() instanceof KeysPendingException pending) {
                throw pending;
            }
            throw new SaslException("the token "
                    + e.getErrorDetails().stream()
                            .flatMap(detail ->
                                    Optional.ofNullable(REASONS_BY_ERROR_CODE.get(detail.getErrorCode())).stream())
                            .findFirst()
                            .orElse("is not a JWT that a known key has signed"));
        } catch (MalformedClaimException e) {
            throw new SaslException("the token's claim " + nameClaim + " is not text");
        }
    }
}
