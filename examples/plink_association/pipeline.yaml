name: plink-association
inputs: {cohort: cohort} # a prefix: cohort.bed, .bim, .fam, .pheno.tsv and .covar.tsv
stages:
  - id: qc
    cmd: >-
      plink2 --bfile {in} --maf 0.05 --geno 0.05 --hwe 1e-6
      --make-bed --threads 1 --memory 640 --out {out}
    out: qc
  - id: association
    cmd: >-
      plink2 --bfile {in} --covar {in.cohort}.covar.tsv --glm hide-covar omit-ref --ci 0.95
      --threads 1 --memory 640 --out {out}
    out: gwas
  - id: collect
    cmd: awk -f collect.awk {in}.PHENO1.glm.linear > {out}
