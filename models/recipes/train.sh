#!/usr/bin/env bash
# Trains the shipped models: models/recipes/train.sh [DATA] [WORK]
#
# It takes about 50 minutes of one core. Repeating it resumes, and skips what is finished.
set -euo pipefail
cd "$(dirname "$0")/../.."
data=${1:-../shared/data} work=${2:-target/recipes}

cargo build --release -p classpulse-host
host=target/release/classpulse-host
python3 models/recipes/prepare.py "$data" "$work"

chinese=google-bert/bert-base-chinese
english=sentence-transformers/all-MiniLM-L12-v2
both=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

# train NAME FLAG...
train() {
    [[ -f $work/$1/config.json ]] ||
        "$host" train --train "$work/train.csv" --validation "$work/validation.csv" \
            --patience 99 --threads 1 -o "$work/$1" "${@:2}"
}

# Three CNNs too large to ship teach the rest. The third first learns English from an encoder.
large=(--epochs 7 --hidden 128 --vocabulary 12000 --learning-rate 0.006 --weight-decay 0.15 --token-dropout 0.1)
train first "${large[@]}" --seed 1 --dropout 0.35 --filters 192 --embeddings "$both"
train second "${large[@]}" --seed 2 --dropout 0.3 --filters 160 --windows 1,2,4 \
    --embeddings "zh=$chinese" --embeddings "en=$english"
train third "${large[@]}" --seed 3 --dropout 0.3 --filters 160 --embeddings "$both" \
    --unlabelled "$work/pool.csv" --teacher "en=$english" \
    --teacher-epochs 1 --teacher-messages 14000 --teacher-frozen 4 --teacher-learning-rate 0.00015

taught=(--unlabelled "$work/pool.csv" --learning-rate 0.005)
for teacher in first second third; do taught+=(--teacher "$work/$teacher"); done
# 7 MB leaves the device's binary under 16 MB.
train classroom "${taught[@]}" --epochs 9 --max-size 7MB --windows 1,2,4 --filters 112 \
    --dropout 0.2 --token-dropout 0.05 --teacher-share 0.3 --teacher-weight 0.6 \
    --embeddings "zh=$chinese" --embeddings "en=$english"
taught+=(--teacher-share 0.5 --embeddings "$both")
train classroom-tiny "${taught[@]}" --epochs 8 --max-size 460KB --dropout 0.05 --token-dropout 0.02
train classroom-han "${taught[@]}" --epochs 2 --arch han --vocabulary 8000 --dropout 0.1 --token-dropout 0.03

for name in classroom classroom-tiny classroom-han; do
    "$host" export "$work/$name" -o "models/$name.cpm" --validation "$work/calibration.csv" --force
done
