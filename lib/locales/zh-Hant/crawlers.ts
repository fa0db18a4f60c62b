import type * as en from "../en/crawlers.ts";
import type { Translation } from "../translation.ts";

export const crawlers: Translation<typeof en.crawlers> = {
  causes: {
    "no-claim": "User-Agent 裡沒有爬蟲的名稱",
    "no-proof-offered": "我們沒有可以驗證這個名稱的方式",
    unsigned: "沒有看到 Web Bot Auth 簽章",
    "signature-not-verified": "簽章未通過驗證",
    "signed-by-another": "簽章來自其他人",
    "no-address": "沒有可供檢查的 IP 位址",
    "private-address": "這是內部位址，多半屬於代理伺服器",
    "cdn-address": "這是 CDN 的位址，不是用戶端的",
    forwarded: "請求經過轉送，但未指定受信任的代理伺服器",
    "anonymised-address": "此位址以 0 結尾，記錄檔可能經過匿名化處理",
    "dns-failure": "DNS 沒有回應",
    offline: "檢查是在離線狀態下進行，因此沒有查詢 DNS",
    "list-unavailable": "無法取得營運者的 IP 位址清單",
    "list-stale": "營運者的 IP 位址清單未能更新",
    "check-incomplete": "已知營運者的驗證方式會漏掉自家的部分位址",
    "too-old": "請求距今已超過 30 天，位址可能已經變動",
    "no-time": "請求時間不明，位址可能已經變動",
    "not-awaited": "已有其他證據通過，因此未等候這一項的結果",
    "registry-pending": "登錄名冊仍在讀取中",
  },
  methods: {
    signature: "簽章",
    "ip-range": "IP 位址清單",
    "reverse-dns": "DNS 反解",
  },
  results: {
    pass: "通過",
    fail: "未通過",
    unavailable: "無結果",
    "not-offered": "未提供",
  },
  olderList: "使用的是較舊的 IP 位址清單副本",
  genuineBySignature: "身分屬實：簽章證明它就是 {name}。",
  genuineByAddress: "身分屬實：來源位址證明它就是 {name}。",
  impostor: "這是冒名者，不是 {name}。它的位址未通過營運者提供的任何一項檢查。",
  unknown: "無法判斷它是不是 {name}。{why}。",
  evidenceTitle: "各項證據",
  evidenceFrom: "各項證據（來源：{source}）",
};
