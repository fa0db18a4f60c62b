import type * as en from "../en/inspector.ts";
import type { Translation } from "../translation.ts";

export const inspector: Translation<typeof en.inspector> = {
  ours: "是我們（{token}）簽署的：主機 {host}，時間 {time}。",
  anotherBot: "是另一個爬蟲（{agent}）簽署的：主機 {host}，時間 {time}。",
  example: "這是範例。簽章本身有效，但用的是拋棄式金鑰，與 {token} 無關。",
  mismatch: "驗證未通過。{why}",
  cannotTell: "無法判斷。{why}",
  cannotTellWhether: "無法判斷它是不是 {name}。{why}",
  compareWithLog:
    "簽章的效期為 {from} 至 {until}，前後容許 {leeway} 秒誤差。如果記錄檔中的時間不在這個範圍內，或主機名稱不是您的，就表示簽章遭人盜用。",
  arrivedInTime: "請求在簽章效期內送達：{from} 至 {until}，前後容許 {leeway} 秒誤差。請確認主機名稱是您的。",
  arrivedOutOfTime:
    "簽章宣告的效期為 {from} 至 {until}，而送達時間超出該範圍 {leeway} 秒以上。可能是簽章遭人盜用，也可能是送達時間有誤。",
  noZone: "送達時間沒有註明時區。",
  addZone: "若視為 UTC，它不在簽章的效期（{from} 至 {until}）內。如果這是當地時間，請加上時區，例如 +08:00。",
  uncovered: "簽章未涵蓋{parts}。未涵蓋的內容有可能遭到更動。",
  nameUnproved: "它的 User-Agent 自稱 {name}，但簽章並不屬於該爬蟲。",
  nameByAddress: "它的 User-Agent 與 IP 位址都屬於 {name}。",
  retiredKey: "這是我們已停用的金鑰，使用期間為 {from} 至 {until}。",
  neverOurKey: "請求用了我們的名義，但這把金鑰從來不屬於我們。",
  revokedKey: "請求所用的金鑰已經撤銷，無法證明任何事。",
  revokedSince:
    "我們在 {time} 撤銷了這把金鑰。在那之前的請求很可能確實來自我們，但取得金鑰的人可以簽上任何日期，所以我們無法為它擔保。",
  keyOutOfUse: "請求所用的金鑰是我們的，但當時不在使用期間。",
  browser: "從 User-Agent 來看，這是瀏覽器：裡面既沒有 {token}，也沒有其他爬蟲的名稱。",
  mayPoseAsBrowser: "這類訪客通常是真人，但擷取程式或 AI 助理也能偽裝成瀏覽器。",
  mismatchCauses: "請求可能是偽造的，也可能被代理伺服器更動過，或在複製貼上時出了差錯。",
  copyExactly:
    "只要代理伺服器更動或複製時漏掉一個字元，就會有這種結果。請拿貼上的內容與伺服器收到的原始請求核對。",
  provesNothing: "這樣的簽章無法說明請求是誰送出的。",
  checkTyped: "請先核對您填寫的{parts}：必須與爬蟲送出的完全相同，包括「www.」、連接埠與查詢字串。",
  addressFits: "這個 IP 位址確實屬於 {name}，所以請求有可能是真的，只是簽章無法證明這一點。",
  missing: "簽章涵蓋{parts}，但貼上的內容裡沒有。",
  onlyClaimed: "請求宣稱簽署者是 {agent}。拿不到公開金鑰，就既無法證實，也無法否定。",
  needsWholeRequest: "這不代表請求是偽造的。驗證需要原封不動的請求，以及簽章涵蓋的所有標頭。",
  signatureUnchecked: "它的簽章未能驗證。{why}",
  logOmitsSignature: "這種記錄格式不會記下簽章，所以看不出請求是否附有簽章。",
  unsigned: "貼上的內容裡沒有 Web Bot Auth 簽章。如果沒有漏掉標頭，這個請求就沒有簽章。",
  namesNobody: "它的 User-Agent 裡既沒有 {token}，也沒有其他我們能查核的爬蟲。",
  nothingToCheck: "既沒有簽章，也沒有 User-Agent 可供檢查。",
  addressOnly: "這個結果只依據 IP 位址，前提是連上您伺服器的確實是這個位址。",
  impostorAdvice:
    "任何人都能在 User-Agent 裡寫上 {name}，robots.txt 也擋不住他們。如果這個位址不是您自己的代理伺服器，請在防火牆封鎖它。",
  anybodyCanClaim: "User-Agent 裡的名稱誰都能寫，不能當作證據。",
  onlySignatureTells: "它沒有公布 IP 位址，只能靠簽章來證明。",
  giveAddress: "還需要用戶端的 IP 位址。",
  giveClientAddress: "這個位址看起來屬於代理伺服器或 CDN，我們需要用戶端本身的位址。",
  notOurAddress: "這個位址不是我們的。",
  selfHosted:
    "{surface} 由客戶自行執行，使用他們自己的位址，也不附簽章。它同樣自稱 {name}，無法與冒名者區分。",
  earlierName: "{name} 是我們的爬蟲 {token} 的舊名。",
  notGiven: "未提供",
  asTyped: "{value}（您填寫的）",
  corrected: "「{field}」欄位已依請求中的寫法解讀為 {value}。",
  overruled: "貼上的內容已有對應資訊，因此未採用這些欄位：{fields}。",
  fieldsForOne: "表單中的時間、IP 位址與路徑只適用於單一請求，因此未採用。缺少的資訊可在各項結果旁補上。",
  summary: {
    other: "共有 {count} 個請求，每個都有各自的結果。",
  },
  someBrowsers: {
    other: "共有 {count} 個請求。從 User-Agent 來看，其中 {browsers} 個來自瀏覽器。",
  },
  othersFailed: "另有 {failed} 個驗證未通過。",
  allBrowsers: "從 User-Agent 來看，這 {count} 個請求都來自瀏覽器，沒有任何一個自稱爬蟲。",
  counted: "{count} 個（第 {numbers} 個）",
  requestTitle: "請求 {number}（第 {line} 行）",
  skipped: {
    other: "有 {count} 行無法辨識為請求，已略過：第 {lines} 行。",
  },
  answers: {
    ours: "來自我們",
    "another-bot": "來自其他爬蟲",
    example: "範例",
    mismatch: "驗證未通過",
    browser: "瀏覽器",
    "cannot-tell": "無法判斷",
  },
  parts: {
    host: "主機名稱",
    method: "請求方法",
    path: "路徑",
    query: "查詢字串",
    body: "請求本文",
    userAgent: "爬蟲自報的名稱",
  },
  next: {
    block: "如有需要，封鎖爬蟲或讓它放慢速度",
    allow: "您的伺服器拒絕了它：查看如何放行",
    log: "把簽章寫入記錄檔，再貼上其中一行",
    signature: "在您自己的伺服器上驗證簽章",
    addresses: "查看我們擷取時使用的 IP 位址",
    record: "證明網站是您的，在我們的記錄中查詢這一行",
    robots: "如有需要，為它寫一條 robots.txt 規則",
    doctor: "檢查該爬蟲的金鑰目錄",
    signatures: "了解簽章如何驗證",
    crawlers: "了解如何分辨真爬蟲與冒名者",
  },
};

export const inspectorForm: Translation<typeof en.inspectorForm> = {
  request: {
    label: "記錄或請求",
    hint: "存取記錄可以多行，grep、docker 或 kubectl 的輸出可直接貼上。也支援原始請求、標頭、curl -v 的輸出、「複製為 cURL」與 JSON。",
  },
  optional: "以下皆為選填，只在貼上的內容沒有時才會採用。",
  fields: {
    at: {
      label: "送達時間",
      hint: "依記錄檔中的時間填寫，並註明時區；未註明就視為 UTC。",
    },
    ip: {
      label: "用戶端 IP",
      hint: "若經過代理伺服器或 CDN，請填寫它回報的用戶端位址。",
    },
    host: {
      label: "主機名稱",
      hint: "例如 www.shop.example。",
    },
    method: {
      label: "請求方法",
      hint: "例如 GET。",
    },
    path: {
      label: "路徑",
      hint: "含查詢字串，必須與原請求完全相同，例如 /page?id=2。",
    },
  },
  submit: "開始驗證",
  example: "查看範例",
  privacy:
    "貼上的內容只保留在目前的瀏覽器分頁。伺服器僅用它得出結果，不會儲存，也不會寫入記錄檔。即使如此，仍建議先移除 Cookie 與 Authorization。",
  unreadable: {
    at: "無法辨識送達時間，請依 2027-01-31T20:00:00+08:00 的格式填寫。",
    ip: "這不是有效的 IPv4 或 IPv6 位址。",
    host: "無法辨識主機名稱，請依 www.shop.example 的格式填寫。",
    method: "無法辨識請求方法，請只填一個字詞，例如 GET。",
    path: "路徑不能有空格，請依請求中的寫法填寫，例如 /my%20page?id=2。",
  },
  problems: {
    "too-large": "請求檢查器一次最多處理 {kibibytes} KiB、{lines} 行。請少貼幾行，或只貼上標頭。",
    "too-many-requests":
      "請求檢查器一次最多處理 {most} 個請求。請少貼一些，或用 botseal logs 指令分析整份記錄檔。",
    unreadable: "找不到請求。請貼上含 User-Agent 的完整記錄（combined 或 JSON 格式），或一行一個的標頭。",
  },
};
