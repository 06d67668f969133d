import hashlib


def digest(text: str) -> str:
    """Links and tokens are 256 random bits, so a fast hash with no salt keeps them safe."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
