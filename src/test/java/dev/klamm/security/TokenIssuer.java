package dev.klamm.security;

import java.util.function.Consumer;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jwk.EcJwkGenerator;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.keys.EllipticCurves;
import org.jose4j.lang.JoseException;

/** An identity provider's key, and the tokens that it signs. */
final class TokenIssuer {
    static final String ISSUER = "the-issuer";
    static final String AUDIENCE = "klamm";

    private final PublicJsonWebKey key;

    TokenIssuer() {
        try {
            key = EcJwkGenerator.generateJwk(EllipticCurves.P256);
        } catch (JoseException e) {
            throw new IllegalStateException(e);
        }
        key.setKeyId("the-key");
    }

    String jwks() {
        return new JsonWebKeySet(key).toJson();
    }

    String signed(String user, Consumer<JwtClaims> change) {
        JsonWebSignature token = of(user, change);
        token.setKey(key.getPrivateKey());
        token.setKeyIdHeaderValue(key.getKeyId());
        token.setAlgorithmHeaderValue("ES256");
        return serialized(token);
    }

    String unsigned(String user) {
        JsonWebSignature token = of(user, claims -> {});
        token.setAlgorithmConstraints(AlgorithmConstraints.NO_CONSTRAINTS);
        token.setAlgorithmHeaderValue("none");
        return serialized(token);
    }

    private static JsonWebSignature of(String user, Consumer<JwtClaims> change) {
        var claims = new JwtClaims();
        claims.setSubject(user);
        claims.setIssuer(ISSUER);
        claims.setAudience(AUDIENCE);
        claims.setExpirationTimeMinutesInTheFuture(60);
        change.accept(claims);
        var token = new JsonWebSignature();
        token.setPayload(claims.toJson());
        return token;
    }

    private static String serialized(JsonWebSignature token) {
        try {
            return token.getCompactSerialization();
        } catch (JoseException e) {
            throw new IllegalStateException(e);
        }
    }
}
