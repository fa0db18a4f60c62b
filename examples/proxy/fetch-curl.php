<?php
// botseal run -- php fetch-curl.php https://shop.example/
$curl = curl_init($argv[1]);
curl_setopt($curl, CURLOPT_FOLLOWLOCATION, true);
if (!curl_exec($curl)) {
    fwrite(STDERR, curl_error($curl) . "\n");
    exit(1);
}
