package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Downloads;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A self-signed certificate for 127.0.0.1, in the files that MySQL and the driver read. */
final class Certificate {
    private static final String ALIAS = "server";
    private static final String PASSWORD = "changeit";

    private final Path certificate;
    private final Path key;
    private final Path trustStore;

    Certificate(Path folder) throws IOException, GeneralSecurityException {
        Path keyStore = Files.createDirectories(folder).resolve("keys.p12");
        Downloads.run(List.of(
                Child.THIS_JDK.resolve("bin/keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-alias",
                ALIAS,
                "-dname",
                "CN=" + folder.getFileName(),
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                keyStore.toString(),
                "-storepass",
                PASSWORD));
        KeyStore keys = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
        certificate = Files.writeString(
                folder.resolve("certificate.pem"),
                pem("CERTIFICATE", keys.getCertificate(ALIAS).getEncoded()));
        key = Files.writeString(
                folder.resolve("key.pem"),
                pem("PRIVATE KEY", keys.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded()));
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry(ALIAS, keys.getCertificate(ALIAS));
        trustStore = folder.resolve("trusted.p12");
        try (OutputStream out = Files.newOutputStream(trustStore)) {
            trusted.store(out, PASSWORD.toCharArray());
        }
    }

    String[] serverFlags() {
        return new String[] {"--ssl-cert=" + certificate, "--ssl-key=" + key, "--ssl-ca=" + certificate};
    }

    /** The connector's options that accept this certificate and no other. */
    Map<String, String> verifyingOptions() {
        return Map.of(
                "properties.sslMode",
                "VERIFY_IDENTITY",
                "properties.trustCertificateKeyStoreUrl",
                trustStore.toUri().toString(),
                "properties.trustCertificateKeyStorePassword",
                PASSWORD);
    }

    private static String pem(String label, byte[] content) {
        return String.format(
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n",
                label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content));
    }
}
