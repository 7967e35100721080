import ssl
import subprocess

from tests.support.servers import require


def self_signed(directory, name):
    """A server's context, and the file that a client must trust. `name` is such as IP:127.0.0.1."""
    require("openssl")
    key, certificate = directory / "key.pem", directory / "certificate.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-keyout", key, "-out", certificate, "-addext", f"subjectAltName={name}"]
    subprocess.run(["openssl", *options.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context, str(certificate)
