package dev.forebay.app.cli.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.store.TlsConfig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Trusts the gateway's own certificate under any name, since a command beside the gateway reaches it on loopback. Any
 * other must come from an authority, and cover its host.
 */
public final class AdminTrust extends X509ExtendedTrustManager {
    /** A file may have the key as well. */
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----");

    private final @Nullable Certificate own;
    private final X509ExtendedTrustManager authorities;

    private AdminTrust(@Nullable Certificate own, X509ExtendedTrustManager authorities) {
        this.own = own;
        this.authorities = authorities;
    }

    /** Null if neither is given. Without {@code ca}, the authorities are the JVM's. */
    public static @Nullable SSLContext of(@Nullable TlsConfig port, @Nullable Path ca)
            throws IOException, GeneralSecurityException {
        if (port == null && ca == null) {
            return null;
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(ca == null ? null : storeOf(certificatesIn(new String(Files.readAllBytes(ca), UTF_8))));
        Certificate own = port == null || port.cert() == null
                ? null
                : certificatesIn(port.cert()).get(0);
        TrustManager trust = new AdminTrust(own, (X509ExtendedTrustManager) factory.getTrustManagers()[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, new TrustManager[] {trust}, null);
        return context;
    }

    private static List<Certificate> certificatesIn(String pem) throws CertificateException {
        List<Certificate> found = new ArrayList<>();
        for (MatchResult block : CERTIFICATE.matcher(pem).results().toList()) {
            found.add(CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block.group().getBytes(UTF_8))));
        }
        if (found.isEmpty()) {
            throw new CertificateException("it has no certificate in PEM");
        }
        return found;
    }

    private static KeyStore storeOf(List<Certificate> certificates) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate certificate : certificates) {
            store.setCertificateEntry("ca" + store.size(), certificate);
        }
        return store;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        if (!chain[0].equals(own)) {
            authorities.checkServerTrusted(chain, type, engine);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        authorities.checkServerTrusted(chain, type, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        authorities.checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        authorities.checkClientTrusted(chain, type, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        authorities.checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        authorities.checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }
}
