import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;

/** Trust PEM_FILE STORE PASSWORD: lets Maven trust what the host does. keytool takes one certificate a run. */
class Trust {
    public static void main(String[] args) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        try (var in = new FileInputStream(args[0]); var out = new FileOutputStream(args[1])) {
            for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("host-" + store.size(), certificate);
            }
            store.store(out, args[2].toCharArray());
        }
    }
}
