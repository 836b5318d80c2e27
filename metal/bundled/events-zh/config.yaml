seed: 0
data:
  train:
  - path: fewfc/seen-train.jsonl
    source: null
    credit: FewFC, labelled by Zhou et al. 2021; CC BY-SA 4.0.
    format: null
    scheme: null
    encoding: null
    text_column: null
    tag_column: null
    split: null
    subset: null
    revision: null
    offsets: null
    reviewed: false
    types: null
    ontology: fewfc-ontology.yaml
    max_sentences: 1200
    weight: 3.0
    lowercase: false
    long_spans: false
    noun_phrases: false
    taxonomy: null
    group_by: null
    unlabelled_names: 1.0
    partly_labelled: false
    entities: false
  - path: geneva/train.jsonl
    source: null
    credit: GENEVA, labelled by Parekh et al. 2023 from FrameNet; CC BY 3.0.
    format: null
    scheme: null
    encoding: null
    text_column: null
    tag_column: null
    split: null
    subset: null
    revision: null
    offsets: null
    reviewed: false
    types: null
    ontology: geneva/train.ontology.json
    max_sentences: null
    weight: 4.0
    lowercase: false
    long_spans: false
    noun_phrases: false
    taxonomy: null
    group_by: null
    unlabelled_names: 1.0
    partly_labelled: false
    entities: false
  - path: weibo/train.conll
    source: null
    credit: Weibo NER, labelled by Peng and Dredze 2015; CC BY-SA 3.0.
    format: null
    scheme: null
    encoding: null
    text_column: null
    tag_column: null
    split: null
    subset: null
    revision: null
    offsets: null
    reviewed: false
    types: null
    ontology: null
    max_sentences: 500
    weight: 1.0
    lowercase: false
    long_spans: false
    noun_phrases: false
    taxonomy: null
    group_by: null
    unlabelled_names: 1.0
    partly_labelled: false
    entities: true
  dev: []
  new_types: []
  leave_out: []
  folds: []
  fold: 1
  documents: 0.05
  parents:
    party:
    - sub
    - obj
    - sub-org
    - obj-org
    - sub-per
    - obj-per
    - target-company
    percentage:
    - proportion
    - share-org
    - share-per
  names:
    english:
      PER.NAM:
      - PER.NAM
      - person name
      - person
      PER.NOM:
      - PER.NOM
      - person noun
      - 'people: a common noun for a person'
      GPE.NAM:
      - GPE.NAM
      - city or country
      - GPE
      LOC.NAM:
      - LOC.NAM
      - place name
      - location
      LOC.NOM:
      - LOC.NOM
      - kind of place
      ORG.NAM:
      - ORG.NAM
      - organization
      - ORG
      ORG.NOM:
      - ORG.NOM
      - kind of organization
      party:
      - company or person
      - party
      sub:
      - buyer or seller
      obj:
      - company dealt in
      sub-org:
      - acting company
      - company
      obj-org:
      - receiving company
      - counterparty
      sub-per:
      - person
      - shareholder
      obj-per:
      - receiving person
      collateral:
      - asset
      - collateral
      title:
      - job title
      - position
      number:
      - quantity
      - number of shares
      share-org:
      - share of the company
    chinese:
      PER.NAM:
      - 人名
      - 人物
      - 姓名
      - '人名: 一个人的名字或昵称'
      PER.NOM:
      - 称谓
      - 人称
      - '称谓: 指人的普通名词'
      GPE.NAM:
      - 行政区
      - 国家或城市
      - '地区: 国家、省份或城市'
      GPE.NOM:
      - 行政区泛称
      LOC.NAM:
      - 地名
      - 地点
      - '地名: 景点、街道或山川'
      LOC.NOM:
      - 场所
      ORG.NAM:
      - 机构
      - 组织
      - 机构名
      - '机构: 公司、学校或团体'
      ORG.NOM:
      - 机构泛称
      party:
      - 当事方
      - 公司或个人
      percentage:
      - 百分比
      - 比例
      sub:
      - 交易方
      - 买方或卖方
      obj:
      - 被投资公司
      - 交易对象
      sub-org:
      - 公司
      - 出让公司
      - '公司: 发起交易的企业'
      obj-org:
      - 接收机构
      - 受让方
      sub-per:
      - 人名
      - 股东
      obj-per:
      - 受让人
      target-company:
      - 标的公司
      collateral:
      - 资产
      - 标的物
      title:
      - 职位
      - 身份
      - 头衔
      date:
      - 日期
      - 时间
      - '日期: 年、月或日'
      time:
      - 时刻
      - 时间
      money:
      - 金额
      - 价格
      - '金额: 钱的数目'
      number:
      - 数量
      - 股数
      proportion:
      - 比例
      - 百分比
      share-org:
      - 占总股本比例
      person:
      - 人名
      - 人物
      - 姓名
      location:
      - 地名
      - 地点
      - 位置
      organization:
      - 机构
      - 组织
      - 单位
      artwork:
      - 作品
      - 作品名
      event:
      - 事件
      - 活动
      product:
      - 产品
      - 商品
      misc:
      - 其他
      anatomy:
      - 身体部位
      - 解剖结构
      PER:
      - 人名
      - 人物
      LOC:
      - 地名
      - 地点
      ORG:
      - 机构
      - 组织
      art-broadcastprogram:
      - 电视节目
      - 电视剧
      art-film:
      - 电影
      - 影片
      art-music:
      - 歌曲
      - 音乐作品
      art-painting:
      - 画作
      art-writtenart:
      - 书名
      - 书籍
      building-airport:
      - 机场
      building-hospital:
      - 医院
      building-hotel:
      - 酒店
      building-library:
      - 图书馆
      building-other:
      - 建筑
      building-restaurant:
      - 餐厅
      building-sportsfacility:
      - 体育场馆
      building-theater:
      - 剧院
      event-attack/battle/war/militaryconflict:
      - 战争
      - 战役
      event-disaster:
      - 灾害
      event-election:
      - 选举
      event-protest:
      - 抗议
      event-sportsevent:
      - 赛事
      - 比赛
      location-GPE:
      - 国家或城市
      - 行政区
      location-bodiesofwater:
      - 河流湖泊
      - 水域
      location-island:
      - 岛屿
      location-mountain:
      - 山脉
      location-park:
      - 公园
      - 景点
      location-road/railway/highway/transit:
      - 道路
      - 线路
      organization-company:
      - 公司
      - 企业
      organization-education:
      - 学校
      - 大学
      organization-government/governmentagency:
      - 政府机构
      - 政府
      organization-media/newspaper:
      - 媒体
      - 报刊
      organization-politicalparty:
      - 政党
      organization-religion:
      - 宗教
      organization-showorganization:
      - 乐队
      organization-sportsleague:
      - 联赛
      organization-sportsteam:
      - 球队
      - 运动队
      other-astronomything:
      - 天体
      other-award:
      - 奖项
      other-biologything:
      - 蛋白质
      other-chemicalthing:
      - 化学物质
      other-currency:
      - 货币
      other-disease:
      - 疾病
      - 病症
      other-educationaldegree:
      - 学位
      - 学历
      other-god:
      - 神祇
      other-language:
      - 语言
      other-law:
      - 法律
      - 法规
      other-livingthing:
      - 动植物
      - 物种
      other-medical:
      - 治疗
      - 医学术语
      person-actor:
      - 演员
      person-artist/author:
      - 艺术家
      - 作家
      person-athlete:
      - 运动员
      person-director:
      - 导演
      person-politician:
      - 政治人物
      person-scholar:
      - 学者
      person-soldier:
      - 军人
      product-airplane:
      - 飞机
      product-car:
      - 汽车
      - 车型
      product-food:
      - 食品
      product-game:
      - 游戏
      product-ship:
      - 船舶
      product-software:
      - 软件
      product-train:
      - 列车
      product-weapon:
      - 武器
      Cancer:
      - 癌症
      - 肿瘤
      Cell:
      - 细胞
      Gene_or_gene_product:
      - 基因
      Organ:
      - 器官
      Organism:
      - 生物
      Simple_chemical:
      - 药物
      - 化合物
      Tissue:
      - 身体组织
      place_name:
      - 地点
      food_type:
      - 菜品
      device_type:
      - 设备
text:
  units: runs
  window: 96
  margin: 8
  repeats: true
words:
  kind: pretrained
  encoder: google-bert/bert-base-multilingual-cased
  revision: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8
  layers:
  - 2
  - 6
  case: kept
  file: null
  fine_tune: false
  top_layers: 4
network:
  characters: cnn
  context: cnn
  decoder: lstm
  without: []
  character_width: 96
  width: 192
  layers: 2
  decoder_width: 48
  metric_width: 128
  span_width: 8
  spacing: true
  focus_width: 0
  dropout: 0.15
  word_dropout: 0.0
  threshold: 0.3
  names_threshold: null
  rank: 64
learner:
  name: prototypical
  options: {}
  engine: builtin
  order: 1
  steps: 3
  rate: 0.02
  adapt:
  - decoder
  - head
  warm_up: 0.0
  temperature: 0.32
tuning:
  steps: 600
  least_steps: 6
  pace: 0.0
  epochs: 3.0
  rate: 0.0006
  encoder_rate: 0.0006
  least_mentions: 10
episodes:
  ways:
  - 1
  - 2
  - 3
  - 5
  - 5
  - 8
  - 12
  - 20
  shots:
  - 1
  - 1
  - 2
  - 5
  sentences:
  - 0
  - 0
  - 0
  - 3
  - 8
  - 12
  queries: 10
  open: 1.0
  missing: 0.05
  nameless: 0.05
  names_alone: 0.7
dev:
  ways: 5
  shots:
  - 1
  - 5
  open: false
  episodes: 100
  every: 250
train:
  start: multi
  steps: 200
  per_step: 1
  epochs: 20
  batch_words: 800
  learning_rate: 0.0005
  head_learning_rate: 0.004
  encoder_learning_rate: 0.0005
  weight_decay: 0.01
  checkpoint_every: 250
  precision: bfloat16
events:
  network:
    characters: cnn
    context: cnn
    decoder: lstm
    without: []
    character_width: 96
    width: 192
    layers: 2
    decoder_width: 48
    metric_width: 128
    span_width: 8
    spacing: true
    focus_width: 64
    dropout: 0.1
    word_dropout: 0.0
    threshold: 0.3
    names_threshold: 0.2
    rank: 64
  argument_steps: 600
  least_arguments: 40
  matcher_steps: 100
  matcher_width: 48
  structure: false
  type_share: 0.05
  role_share: 1.0
  trust: 0.3
  matches_roles: false
  tagger_weight: 0.5
  scepticism: 0.0
  unshown_threshold: 0.6
wandb:
  mode: auto
  project: null
  entity: null
  name: null
  group: null
