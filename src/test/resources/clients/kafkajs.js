// KafkaJS for ThirdPartyClientsIT, which describes the arguments.
const fs = require('node:fs')
const { CompressionTypes, Kafka, Partitioners, logLevel } = require('kafkajs')

const [verb, broker, topic, ...rest] = process.argv.slice(2)
// Its log would go to standard output, among the values.
const logCreator = () => entry => console.error(JSON.stringify(entry.log))
const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.WARN, logCreator })

async function produce(codec) {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
  const messages = fs.readFileSync(0, 'utf8').trimEnd().split('\n').map(value => ({ value }))
  await producer.connect()
  await producer.send({ topic, messages, compression: { none: CompressionTypes.None, gzip: CompressionTypes.GZIP }[codec] })
  await producer.disconnect()
}

async function consume(groupId, count) {
  const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 100 })
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  let left = Number(count)
  await new Promise((resolve, reject) => {
    const eachMessage = async ({ partition, message }) => {
      console.log(message.value.toString())
      await consumer.commitOffsets([{ topic, partition, offset: String(BigInt(message.offset) + 1n) }])
      if (--left === 0) resolve()
    }
    consumer.run({ autoCommit: false, eachMessage }).catch(reject)
  })
  await consumer.disconnect()
}

const verbs = { produce, consume }
verbs[verb](...rest).catch(error => {
  console.error(error)
  process.exit(1)
})
