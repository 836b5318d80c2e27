# FewFC's seen types have no descriptions. These are model-written, from its labelled sentences.
股份股权转让:
  description: 一方把公司的股份或股权出售、转让给另一方。
  roles:
    sub-org: 转让股份的公司
    sub-per: 转让股份的人
    obj-org: 受让方公司，即买方
    obj-per: 受让股份的人
    target-company: 标的公司，即股份被转让的公司
    collateral: 转让的东西，如股份或股权
    number: 股份的数量
    proportion: 股份的比例
    money: 交易金额
    date: 时间
投资:
  description: 一方向公司或项目投入资金，如增资、融资或入股。
  roles: {sub: 投资方, obj: 被投资的公司或项目, money: 金额, date: 日期}
质押:
  description: 股东把股份或其他资产抵押出去，作为担保。
  roles:
    sub-org: 出质的公司
    sub-per: 出质人
    obj-org: 质权方，即接受质押的机构
    obj-per: 接受质押的人
    collateral: 质押物
    number: 数量
    proportion: 比例
    money: 融资的金额
    date: 发生的时间
减持:
  description: 股东卖出所持有的一部分股票。
  roles:
    sub: 减持方，即卖出股票的股东
    obj: 被减持的公司
    title: 减持方的职务或身份
    share-org: 占公司总股本的比例
    share-per: 占个人所持股份的比例
    date: 日期
起诉:
  description: 一方向法院控告另一方。
  roles: {sub-org: 原告公司, sub-per: 原告个人, obj-org: 被告公司, obj-per: 被告人, date: 起诉的时间}
