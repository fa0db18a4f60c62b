// botseal run -- node fetch.mjs https://shop.example/
const response = await fetch(process.argv[2]);
if (response.headers.has("Botseal-Refused")) {
  console.error(await response.text());
  process.exitCode = 1;
} else {
  console.log(await response.text());
}
