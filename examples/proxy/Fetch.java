// botseal run -- java Fetch.java https://shop.example/
import java.net.Authenticator;
import java.net.PasswordAuthentication;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

public class Fetch {
  public static void main(String[] args) throws Exception {
    // Java has no setting for a proxy's password. HttpURLConnection finds this default by itself.
    String[] user = URI.create(System.getenv("HTTPS_PROXY")).getUserInfo().split(":", 2);
    Authenticator.setDefault(new Authenticator() {
      @Override
      protected PasswordAuthentication getPasswordAuthentication() {
        // A site that asks for a password must not get the proxy's.
        if (getRequestorType() != RequestorType.PROXY) return null;
        return new PasswordAuthentication(user[0], user[1].toCharArray());
      }
    });

    HttpClient client = HttpClient.newBuilder()
        .authenticator(Authenticator.getDefault())
        .followRedirects(HttpClient.Redirect.NORMAL)
        .build();
    HttpRequest request = HttpRequest.newBuilder(URI.create(args[0])).build();
    HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
    if (response.headers().firstValue("Botseal-Refused").isPresent()) {
      System.err.println(response.body());
      System.exit(1);
    }
    System.out.println(response.body());
  }
}
