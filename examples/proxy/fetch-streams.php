<?php
// botseal run -- php fetch-streams.php https://shop.example/

// file_get_contents and fopen go round the proxy unless their context names it.
$proxy = parse_url(getenv("HTTPS_PROXY"));
stream_context_set_default([
    "http" => [
        "proxy" => "tcp://{$proxy["host"]}:{$proxy["port"]}",
        "header" => "Proxy-Authorization: Basic " . base64_encode("{$proxy["user"]}:{$proxy["pass"]}"),
        "request_fulluri" => true,
    ],
    // Behind a proxy, PHP 8.2 checks every site against the first one's name. The proxy checks each site itself.
    "ssl" => ["verify_peer_name" => false],
]);

$page = file_get_contents($argv[1]);
if ($page === false) {
    exit(1);
}
echo $page;
