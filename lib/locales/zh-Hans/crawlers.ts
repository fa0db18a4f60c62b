import type * as en from "../en/crawlers.ts";
import type { Translation } from "../translation.ts";

export const crawlers: Translation<typeof en.crawlers> = {
  causes: {
    "no-claim": "User-Agent 中没有爬虫的名称",
    "no-proof-offered": "我们没有可用于验证该名称的方法",
    unsigned: "没有看到 Web Bot Auth 签名",
    "signature-not-verified": "签名未通过验证",
    "signed-by-another": "签名来自其他方",
    "no-address": "没有可供检查的 IP 地址",
    "private-address": "这是内网地址，多半属于代理服务器",
    "cdn-address": "这是 CDN 的地址，不是客户端的",
    forwarded: "请求经过转发，但没有指定可信代理",
    "anonymised-address": "该地址以 0 结尾，日志可能经过了匿名化处理",
    "dns-failure": "DNS 没有响应",
    offline: "检查在离线状态下进行，因此没有查询 DNS",
    "list-unavailable": "无法获取运营方的 IP 列表",
    "list-stale": "运营方的 IP 列表未能更新",
    "check-incomplete": "已知运营方的验证方法会漏掉它自己的部分地址",
    "too-old": "请求距今已超过 30 天，地址可能已经变动",
    "no-time": "请求时间不明，地址可能已经变动",
    "not-awaited": "已有其他证据通过，因此没有等待这一项的结果",
    "registry-pending": "注册表仍在读取中",
  },
  methods: {
    signature: "签名",
    "ip-range": "IP 列表",
    "reverse-dns": "反向 DNS",
  },
  results: {
    pass: "通过",
    fail: "不通过",
    unavailable: "无结果",
    "not-offered": "未提供",
  },
  olderList: "使用的是较早的 IP 列表副本",
  genuineBySignature: "身份属实：签名证明它就是 {name}。",
  genuineByAddress: "身份属实：来源地址证明它就是 {name}。",
  impostor: "这是冒名者，不是 {name}。它的地址没有通过运营方提供的任何一项检查。",
  unknown: "无法判断它是不是 {name}。{why}。",
  evidenceTitle: "各项证据",
  evidenceFrom: "各项证据（来源：{source}）",
};
