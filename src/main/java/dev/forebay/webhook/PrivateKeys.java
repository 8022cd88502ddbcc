package dev.forebay.webhook;

import dev.forebay.config.sender.SignatureScheme.Algorithm;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Signs a sample for a source that has only public keys. */
final class PrivateKeys {
    private PrivateKeys() {}

    static byte[] sign(Algorithm algorithm, @Nullable String pem, byte[] signed) {
        if (pem == null) {
            throw new IllegalArgumentException("This source holds public keys; give the private one with --key");
        }
        String type = algorithm == Algorithm.ECDSA ? "EC" : "Ed25519";
        try {
            byte[] encoded = Base64.getDecoder().decode(pem.replaceAll("-----[A-Z ]+-----|\\s", ""));
            Signature signer = Signature.getInstance(algorithm.javaName());
            signer.initSign(KeyFactory.getInstance(type).generatePrivate(new PKCS8EncodedKeySpec(encoded)));
            signer.update(signed);
            return signer.sign();
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "--key must hold an " + type + " private key in PEM, as `openssl genpkey` writes it", e);
        }
    }
}
