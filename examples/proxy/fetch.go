// botseal run -- go run fetch.go https://shop.example/
package main

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
)

func main() {
	// Go's default client reaches loopback directly, and on macOS and Windows it ignores SSL_CERT_FILE.
	proxy := must(url.Parse(os.Getenv("HTTPS_PROXY")))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(os.Getenv("SSL_CERT_FILE"))))
	client := &http.Client{Transport: &http.Transport{
		Proxy:           http.ProxyURL(proxy),
		TLSClientConfig: &tls.Config{RootCAs: roots},
	}}

	response := must(client.Get(os.Args[1]))
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	if response.Header.Get("Botseal-Refused") != "" {
		log.Fatal(string(body))
	}
	os.Stdout.Write(body)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
