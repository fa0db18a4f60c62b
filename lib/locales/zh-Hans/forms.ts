import type * as en from "../en/forms.ts";
import type { Translation } from "../translation.ts";

export const forms: Translation<typeof en.forms> = {
  failed: "提交没有成功。您填写的内容都还在，请检查网络后重试。",
  tooLarge: "内容太多，无法提交。请只粘贴其中一部分。",
  busy: "本站正忙于处理其他访客的请求，请过几秒再试。",
  goBack: "请返回上一页，您填写的内容都还在。",
  crossSite: "这份内容是从其他网站提交的，因此未作任何处理。",
  unreadable: "收到的内容不是可以读取的表单。",
  again: "重新检查",
};
