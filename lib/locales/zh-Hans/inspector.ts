import type * as en from "../en/inspector.ts";
import type { Translation } from "../translation.ts";

export const inspector: Translation<typeof en.inspector> = {
  ours: "是我们（{token}）签的名：主机 {host}，时间 {time}。",
  anotherBot: "是另一个爬虫（{agent}）签的名：主机 {host}，时间 {time}。",
  example: "这是一个示例。签名本身有效，但用的是一次性密钥，与 {token} 无关。",
  mismatch: "验证不通过。{why}",
  cannotTell: "无法判断。{why}",
  cannotTellWhether: "无法判断它是不是 {name}。{why}",
  compareWithLog:
    "签名的有效期为 {from} 至 {until}，前后容许 {leeway} 秒误差。如果日志中的时间不在此范围内，或主机名不是您的，就说明签名被人盗用了。",
  arrivedInTime: "请求在签名有效期内到达：{from} 至 {until}，前后容许 {leeway} 秒误差。请确认主机名是您的。",
  arrivedOutOfTime:
    "签名声明的有效期为 {from} 至 {until}，而到达时间超出该范围 {leeway} 秒以上。可能是签名被人盗用，也可能是到达时间有误。",
  noZone: "到达时间没有注明时区。",
  addZone:
    "按 UTC 理解，它不在签名的有效期（{from} 至 {until}）内。如果这是本地时间，请加上时区，如 +08:00。",
  uncovered: "签名没有覆盖{parts}。未覆盖的内容有可能被改动过。",
  nameUnproved: "它的 User-Agent 自称 {name}，但签名并不属于该爬虫。",
  nameByAddress: "它的 User-Agent 和 IP 地址都属于 {name}。",
  retiredKey: "这是我们已停用的密钥，使用期为 {from} 至 {until}。",
  neverOurKey: "请求使用了我们的名义，但这个密钥从来不属于我们。",
  revokedKey: "请求所用的密钥已被吊销，不能证明任何事。",
  revokedSince:
    "我们于 {time} 吊销了这个密钥。在此之前的请求很可能确实来自我们，但拿到密钥的人可以签上任意日期，所以我们无法为它担保。",
  keyOutOfUse: "请求所用的密钥是我们的，但当时不在使用期内。",
  browser: "从 User-Agent 看，这是浏览器：其中既没有 {token}，也没有其他爬虫的名称。",
  mayPoseAsBrowser: "这类访客通常是真人，但采集程序或 AI 智能体也可以伪装成浏览器。",
  mismatchCauses: "请求可能是伪造的，也可能被代理服务器改动过，或在复制粘贴时出了差错。",
  copyExactly:
    "只要代理服务器改动或复制时遗漏一个字符，就会出现这种结果。请把粘贴的内容与服务器收到的原始请求核对。",
  provesNothing: "这样的签名无法说明请求是谁发出的。",
  checkTyped: "请先核对您填写的{parts}：必须与爬虫发出的完全一致，包括“www.”、端口和查询字符串。",
  addressFits: "该 IP 地址确实属于 {name}，所以请求有可能是真的，只是签名无法证明这一点。",
  missing: "签名覆盖了{parts}，但粘贴的内容里没有。",
  onlyClaimed: "请求声称签名方是 {agent}。拿不到公钥，就既不能证实，也不能否定。",
  needsWholeRequest: "这并不说明请求是伪造的。验证需要原样的请求，以及签名覆盖的全部请求头。",
  signatureUnchecked: "它的签名未能验证。{why}",
  logOmitsSignature: "这种日志格式不记录签名，所以看不出请求是否带有签名。",
  unsigned: "粘贴的内容里没有 Web Bot Auth 签名。如果没有遗漏请求头，这个请求就没有签名。",
  namesNobody: "它的 User-Agent 里既没有 {token}，也没有其他我们能核实的爬虫。",
  nothingToCheck: "既没有签名，也没有 User-Agent 可供检查。",
  addressOnly: "这个结论只依据 IP 地址，前提是连接您服务器的确实是这个地址。",
  impostorAdvice:
    "任何人都能在 User-Agent 里写上 {name}，robots.txt 也拦不住他们。如果这个地址不是您自己的代理服务器，请在防火墙中屏蔽它。",
  anybodyCanClaim: "User-Agent 里的名称谁都能写，不能作为证据。",
  onlySignatureTells: "它没有公布 IP 地址，只能靠签名来证明。",
  giveAddress: "还需要客户端的 IP 地址。",
  giveClientAddress: "这个地址看起来属于代理服务器或 CDN，我们需要客户端自己的地址。",
  notOurAddress: "这个地址不是我们的。",
  selfHosted:
    "{surface} 由客户自行运行，使用他们自己的地址，也不带签名。它同样自称 {name}，无法与冒名者区分。",
  earlierName: "{name} 是我们的爬虫 {token} 的曾用名。",
  notGiven: "未提供",
  asTyped: "{value}（您填写的）",
  corrected: "“{field}”一栏已按请求中的写法理解为 {value}。",
  overruled: "粘贴的内容里已有相应信息，因此没有采用这些栏：{fields}。",
  fieldsForOne: "表单中的时间、IP 和路径只适用于单个请求，因此没有采用。缺少的信息可在各条结论旁补填。",
  summary: {
    other: "共有 {count} 个请求，每个都有各自的结论。",
  },
  someBrowsers: {
    other: "共有 {count} 个请求。从 User-Agent 看，其中 {browsers} 个来自浏览器。",
  },
  othersFailed: "另有 {failed} 个验证不通过。",
  allBrowsers: "从 User-Agent 看，这 {count} 个请求都来自浏览器，没有一个自称爬虫。",
  counted: "{count} 个（第 {numbers} 个）",
  requestTitle: "请求 {number}（第 {line} 行）",
  skipped: {
    other: "有 {count} 行无法识别为请求，已略过：第 {lines} 行。",
  },
  answers: {
    ours: "来自我们",
    "another-bot": "来自其他爬虫",
    example: "示例",
    mismatch: "验证不通过",
    browser: "浏览器",
    "cannot-tell": "无法判断",
  },
  parts: {
    host: "主机名",
    method: "请求方法",
    path: "路径",
    query: "查询字符串",
    body: "请求体",
    userAgent: "爬虫自报的名称",
  },
  next: {
    block: "如有需要，屏蔽爬虫或让它放慢速度",
    allow: "您的服务器拒绝了它：查看如何放行",
    log: "把签名记入日志，再粘贴其中一行",
    signature: "在您自己的服务器上验证签名",
    addresses: "查看我们抓取时使用的 IP 地址",
    record: "证明网站归您所有，在我们的记录中查找这一行",
    robots: "如有需要，为它写一条 robots.txt 规则",
    doctor: "检查该爬虫的公钥目录",
    signatures: "了解签名是如何验证的",
    crawlers: "了解如何分辨真爬虫和冒名者",
  },
};

export const inspectorForm: Translation<typeof en.inspectorForm> = {
  request: {
    label: "日志或请求",
    hint: "访问日志可以多行，grep、docker 或 kubectl 的输出可直接粘贴。也支持原始请求、请求头、curl -v 的输出、“复制为 cURL”和 JSON。",
  },
  optional: "以下均为选填，仅在粘贴的内容中没有时才会采用。",
  fields: {
    at: {
      label: "到达时间",
      hint: "按日志中的时间填写，并注明时区；未注明则按 UTC 处理。",
    },
    ip: {
      label: "客户端 IP",
      hint: "如果经过代理服务器或 CDN，请填写它报告的客户端地址。",
    },
    host: {
      label: "主机名",
      hint: "如 www.shop.example。",
    },
    method: {
      label: "请求方法",
      hint: "如 GET。",
    },
    path: {
      label: "路径",
      hint: "含查询字符串，须与原请求完全一致，如 /page?id=2。",
    },
  },
  submit: "开始验证",
  example: "查看示例",
  privacy:
    "粘贴的内容只保留在当前浏览器标签页中。服务器仅用它得出结论，不会保存，也不会写入日志。即便如此，仍建议去掉 Cookie 和 Authorization。",
  unreadable: {
    at: "无法识别到达时间，请按 2027-01-31T20:00:00+08:00 的格式填写。",
    ip: "这不是有效的 IPv4 或 IPv6 地址。",
    host: "无法识别主机名，请按 www.shop.example 的格式填写。",
    method: "无法识别请求方法，请只填一个词，如 GET。",
    path: "路径中不能有空格，请按请求中的写法填写，如 /my%20page?id=2。",
  },
  problems: {
    "too-large": "请求检查器一次最多处理 {kibibytes} KiB、{lines} 行。请少粘贴几行，或只粘贴请求头。",
    "too-many-requests":
      "请求检查器一次最多处理 {most} 个请求。请少粘贴一些，或用 botseal logs 命令分析整个日志。",
    unreadable:
      "没有找到请求。请粘贴含 User-Agent 的完整日志行（combined 或 JSON 格式），或每行一个的请求头。",
  },
};
