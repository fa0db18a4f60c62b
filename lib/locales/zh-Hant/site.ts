import type * as en from "../en/site.ts";
import type { Translation } from "../translation.ts";

export const site: Translation<typeof en.site> = {
  skip: "跳至主要內容",
  menu: "網站導覽",
  languages: "語言",
  contents: "本頁內容",
  copy: {
    copy: "複製",
    copied: "已複製",
    selected: "已選取，請手動複製",
  },
  otherLanguage: "這部分內容沒有{language}版，改以{shown}顯示。",
  footer: {
    directory: "金鑰目錄",
    card: "簽署者資訊卡",
    markdown: "本頁的 Markdown 版本",
    translation: "中文版由模型翻譯。",
  },
  notFound: {
    title: "找不到這個頁面",
    link: "瞭解如何驗證或封鎖 {token}",
  },
  pages: {
    verify: {
      label: "爬蟲說明",
      title: "驗證與封鎖方式",
      description: "這個爬蟲由誰營運、為何造訪、如何封鎖，以及如何確認請求真的由它送出。",
    },
    "my-site": {
      label: "我的網站",
      title: "檢視並控制爬蟲在您網站上的行為",
      description: "證明網站是您的，不需帳號也不必寄信，就能檢視擷取記錄、讓爬蟲放慢速度或停止擷取。",
    },
    inspect: {
      label: "請求檢查器",
      title: "這些請求是誰送出的？",
      description:
        "貼上幾行存取記錄，或網站收到的一個完整請求。不論來自我們或其他爬蟲，都會逐筆告訴您能確認什麼。",
    },
    robots: {
      label: "robots.txt",
      title: "檢視並修改您的 robots.txt",
      description:
        "先看看目前的檔案允許什麼，再說明您的需求，就能取得修改後的完整檔案。判斷所用的程式與我們的爬蟲相同。",
    },
    doctor: {
      label: "檢查目錄",
      title: "這個金鑰目錄能通過驗證嗎？",
      description:
        "輸入任何爬蟲的來源網址，我們會取得它的金鑰目錄，並依 IETF 草案以及 Cloudflare 與 Google 的規則逐項檢查。",
    },
    "guide/signatures": {
      label: "簽章指南",
      title: "如何驗證附簽章的請求",
      description: "逐步說明如何驗證 Web Bot Auth 簽章，以及如何運用驗證結果。",
    },
    "guide/crawlers": {
      label: "爬蟲指南",
      title: "如何分辨真爬蟲與冒名者",
      description: "查核爬蟲身分的四種方法：各自能證明什麼、何時會失效，以及如何搭配使用。",
    },
  },
  catalogue: {
    headings: ["爬蟲", "DNS 反解", "IP 位址清單", "簽章"],
    yes: "支援",
  },
  badOrigin: "這不是有效的網站網址，請依 https://example.com 的格式填寫。",
  busy: "本站剛才代訪客送出的請求過多，請一分鐘後再試。",
};
