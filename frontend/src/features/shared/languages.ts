/** Each language is named in that language, so that a user who cannot read the current one can find it. */
export const languageLabels = { en: 'English', zh: '中文' };
