import type * as en from "../en/forms.ts";
import type { Translation } from "../translation.ts";

export const forms: Translation<typeof en.forms> = {
  failed: "送出失敗。您填寫的內容都還在，請檢查網路後再試一次。",
  tooLarge: "內容太多，無法送出。請只貼上其中一部分。",
  busy: "本站正忙著處理其他訪客的請求，請過幾秒再試一次。",
  goBack: "請回到上一頁，您填寫的內容都還在。",
  crossSite: "這份內容是從其他網站送出的，因此未做任何處理。",
  unreadable: "收到的內容不是可以讀取的表單。",
  again: "重新檢查",
};
