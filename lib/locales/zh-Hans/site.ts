import type * as en from "../en/site.ts";
import type { Translation } from "../translation.ts";

export const site: Translation<typeof en.site> = {
  skip: "跳到正文",
  menu: "页面导航",
  languages: "语言",
  contents: "本页目录",
  copy: {
    copy: "复制",
    copied: "已复制",
    selected: "已选中，请手动复制",
  },
  otherLanguage: "这部分内容没有{language}版，改用{shown}显示。",
  footer: {
    directory: "公钥目录",
    card: "签名方信息卡",
    markdown: "本页的 Markdown 版",
    translation: "中文版由模型翻译。",
  },
  notFound: {
    title: "页面不存在",
    link: "了解如何验证或屏蔽 {token}",
  },
  pages: {
    verify: {
      label: "爬虫说明",
      title: "验证与屏蔽方法",
      description: "这个爬虫由谁运营、为何来访、如何屏蔽，以及如何确认请求确实由它发出。",
    },
    "my-site": {
      label: "我的网站",
      title: "查看并控制爬虫在您网站上的行为",
      description: "证明网站归您所有，无需账号，也不用发邮件，即可查看抓取记录、让爬虫放慢速度或停止抓取。",
    },
    inspect: {
      label: "请求检查器",
      title: "这些请求是谁发的？",
      description:
        "粘贴几行访问日志，或网站收到的一个完整请求。无论来自我们还是别的爬虫，都会逐条告诉您能确认什么。",
    },
    robots: {
      label: "robots.txt",
      title: "查看并修改您的 robots.txt",
      description:
        "先看看现在的文件允许什么，再说明您的要求，即可得到修改后的完整文件。判断所用的代码与我们的爬虫相同。",
    },
    doctor: {
      label: "检查目录",
      title: "这个公钥目录能通过验证吗？",
      description:
        "输入任意爬虫的源地址，我们会获取它的公钥目录，并对照 IETF 草案以及 Cloudflare 和 Google 的规则逐项检查。",
    },
    "guide/signatures": {
      label: "签名指南",
      title: "如何验证带签名的请求",
      description: "逐步讲解如何验证 Web Bot Auth 签名，以及如何使用验证结果。",
    },
    "guide/crawlers": {
      label: "爬虫指南",
      title: "如何分辨真爬虫和冒名者",
      description: "核实爬虫身份的四种方法：各自能证明什么、何时会失效，以及如何配合使用。",
    },
  },
  catalogue: {
    headings: ["爬虫", "反向 DNS", "IP 列表", "签名"],
    yes: "支持",
  },
  badOrigin: "这不是有效的网站地址，请按 https://example.com 的格式填写。",
  busy: "本站刚才代访客发出的请求过多，请一分钟后重试。",
};
