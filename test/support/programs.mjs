import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

// Debian keeps servers in /usr/sbin, which is on the path only for root.
const folders = [...process.env.PATH.split(delimiter), "/usr/sbin"];
const candidates = (names) =>
  names.flatMap((name) => folders.map((folder) => join(folder, name))).filter((path) => existsSync(path));

export const findProgram = (...names) => candidates(names)[0];

export const findChromium = () =>
  process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");

// The first python3 on the path is often a version manager's. The system's packages are the ones to test with.
export const findPython = (module = "cryptography") =>
  candidates(["python3"]).findLast((python) => spawnSync(python, ["-c", `import ${module}`]).status === 0);

// Debian keeps the server off the path, in a folder for each version.
export function findPostgres() {
  const root = "/usr/lib/postgresql";
  const debian = existsSync(root)
    ? readdirSync(root).map((version) => join(root, version, "bin/postgres"))
    : [];
  return debian.findLast((path) => existsSync(path)) ?? findProgram("postgres");
}

// Debian puts PHP's version in the name.
export const findPhpFpm = () =>
  findProgram("php-fpm", ...["8.5", "8.4", "8.3", "8.2"].map((version) => `php-fpm${version}`));

export const NGINX_LUA_MODULES = ["ndk_http", "ngx_http_lua"].map(
  (name) => `/usr/lib/nginx/modules/${name}_module.so`,
);

const succeeds = (program, ...args) => spawnSync(program, args).status === 0;
const isLinux = process.platform === "linux";
const hasChineseFont = () =>
  !isLinux || Boolean(spawnSync("fc-list", [":lang=zh-tw"], { encoding: "utf8" }).stdout);
const hasDebianNginx = () => findProgram("nginx") && existsSync("/etc/nginx/sites-enabled");

/** The system programs that tests use, each with the tag that such a test carries, and its Debian package. */
export const PROGRAMS = [
  ["chromium", "Chromium (or set CHROMIUM to its path)", "chromium", findChromium],
  ["chromium", "a CJK font", "fonts-noto-cjk", hasChineseFont],
  ["python", "Python 3 with the cryptography package", "python3-cryptography", findPython],
  ["python-requests", "Python's requests", "python3-requests", () => findPython("requests")],
  ["aiohttp", "Python's aiohttp", "python3-aiohttp", () => findPython("aiohttp")],
  ["urllib3", "Python's urllib3", "python3-urllib3", () => findPython("urllib3")],
  ["java", "Java 11 or later", "default-jre-headless", () => succeeds("java", "--version")],
  ["go", "Go", "golang-go", () => findProgram("go")],
  ["php", "PHP", "php-cli", () => findProgram("php")],
  ["php", "PHP's curl extension", "php-curl", () => succeeds("php", "--ri", "curl")],
  ["nginx", "nginx with Debian's configuration files", "nginx", hasDebianNginx],
  ["nginx-lua", "nginx's Lua module", "libnginx-mod-http-lua", () => existsSync(NGINX_LUA_MODULES[1])],
  ["php-fpm", "PHP-FPM", "php-fpm", findPhpFpm],
  ["logrotate", "logrotate", "logrotate", () => findProgram("logrotate")],
  ["systemd", "systemd-analyze", "systemd", () => findProgram("systemd-analyze")],
  ["apache", "Apache with Debian's configuration files", "apache2", () => findProgram("apache2")],
  ["caddy", "Caddy", "caddy", () => findProgram("caddy")],
  ["redis", "Redis", "redis-server", () => findProgram("redis-server")],
  ["postgres", "PostgreSQL", "postgresql", findPostgres],
  ["pgbouncer", "PgBouncer", "pgbouncer", () => findProgram("pgbouncer")],
  ["haproxy", "HAProxy", "haproxy", () => findProgram("haproxy")],
  ["promtool", "Prometheus's promtool", "prometheus", () => findProgram("promtool")],
  ["compose", "Docker Compose, without an engine", "docker-compose", () => findProgram("docker-compose")],
  ["compose", "Python's yaml", "python3-yaml", () => findPython("yaml")],
  ["faketime", "faketime on Linux", "faketime", () => isLinux && findProgram("faketime")],
  ["compressors", "zstd", "zstd", () => findProgram("zstd")],
  ["compressors", "xz", "xz-utils", () => findProgram("xz")],
  ["compressors", "bzip2", "bzip2", () => findProgram("bzip2")],
  ["compressors", "lz4", "lz4", () => findProgram("lz4")],
  ["openssl", "OpenSSL", "openssl", () => findProgram("openssl")],
  ["curl", "curl", "curl", () => findProgram("curl")],
  ["wget", "wget", "wget", () => findProgram("wget")],
  ["scrapy", "Scrapy", "python3-scrapy", () => findProgram("scrapy")],
  ["protego", "Protego", "python3-protego", () => findPython("protego")],
  ["word-list", "an English word list", "wamerican", () => existsSync("/usr/share/dict/words")],
  ["tinyproxy", "tinyproxy", "tinyproxy-bin", () => findProgram("tinyproxy")],
].map(([tag, name, debianPackage, isPresent]) => ({ tag, name, debianPackage, isPresent }));
