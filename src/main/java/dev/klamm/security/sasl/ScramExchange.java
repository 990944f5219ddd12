package dev.klamm.security.sasl;

import java.security.InvalidKeyException;
import java.security.MessageDigest;
import java.util.Optional;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFirstMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFirstMessage;
import org.jspecify.annotations.Nullable;

/**
 * The two rounds of one SCRAM login. Kafka's own server class is not used, because it refuses librdkafka before 2.6.1,
 * which repeats its client nonce in front of the combined nonce.
 */
final class ScramExchange implements SaslMechanism.Exchange {
    private record Opening(
            String user, ScramCredential credential, ClientFirstMessage client, ServerFirstMessage ours) {}

    private final ScramFormatter hashes;
    private final ScramServerMechanism scram;
    private Optional<ScramAccount> account = Optional.empty();
    private @Nullable Opening opening;

    ScramExchange(ScramMechanism kind, ScramServerMechanism scram) {
        this.hashes = ScramCredentials.always(() -> new ScramFormatter(kind));
        this.scram = scram;
    }

    @Override
    public SaslMechanism.Step answer(byte[] message) throws SaslException {
        try {
            return opening == null
                    ? open(new ClientFirstMessage(message))
                    : close(opening, new ClientFinalMessage(message));
        } catch (SaslException
                | InvalidKeyException
                | IllegalArgumentException e) { // The parser's exception may quote the client's message.
            throw new SaslException(SaslMechanism.WRONG_PASSWORD);
        }
    }

    @Override
    public Optional<ScramAccount> account() {
        return account;
    }

    private SaslMechanism.Step open(ClientFirstMessage client) throws SaslException {
        String user = ScramFormatter.username(client.saslName());
        boolean asAnother = !client.authorizationId().isEmpty()
                && !ScramFormatter.username(client.authorizationId()).equals(user);
        if (asAnother || client.extensions().tokenAuthenticated()) {
            throw new SaslException();
        }
        Optional<ScramUser.Credential> stored = scram.find(user);
        account = stored.map(ScramUser.Credential::account);
        ScramCredential credential = scram.parseOrDecoy(user, stored);
        var ours = new ServerFirstMessage(
                client.nonce(), hashes.secureRandomString(), credential.salt(), credential.iterations());
        opening = new Opening(user, credential, client, ours);
        return SaslMechanism.Step.challenge(ours.toBytes());
    }

    /** The proof covers the server's nonce in both accepted forms, so it cannot be replayed. */
    private SaslMechanism.Step close(Opening first, ClientFinalMessage last) throws SaslException, InvalidKeyException {
        String joint = first.ours.nonce();
        boolean echoesNonce = last.nonce().equals(joint) || last.nonce().equals(first.client.nonce() + joint);
        byte[] storedKey = first.credential.storedKey();
        byte[] proved =
                hashes.storedKey(hashes.clientSignature(storedKey, first.client, first.ours, last), last.proof());
        if (!echoesNonce || !MessageDigest.isEqual(proved, storedKey)) {
            throw new SaslException();
        }
        byte[] signature = hashes.serverSignature(first.credential.serverKey(), first.client, first.ours, last);
        return SaslMechanism.Step.success(new ServerFinalMessage(null, signature).toBytes(), first.user);
    }
}
